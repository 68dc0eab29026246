package io.parquetry.connect.record;

import java.util.Set;

/** Makes the shaper of a task: a layout, and the members after it. */
public final class Shapers {

  private Shapers() {}

  /**
   * A new shaper.
   *
   * @param partitionColumnsToSkip top-level columns whose values the directory names hold
   */
  public static Shaper of(ShapeSettings settings, Set<String> partitionColumnsToSkip) {
    OwnColumns own = new OwnColumns(settings.mapping(), partitionColumnsToSkip);
    RowLayout layout =
        switch (settings.formatAs()) {
          case RECORD ->
              new RecordLayout(own, settings.tombstones() == ShapeSettings.Tombstones.WRITE);
          case MAP -> new MapLayout();
          case NATIVE ->
              new PerTableLayout((schema, envelope) -> NativeBody.of(schema, envelope, own));
          case TABLE ->
              new PerTableLayout((schema, envelope) -> TableBody.of(schema, envelope, own));
        };
    return new LayoutShaper(layout, settings, partitionColumnsToSkip);
  }
}
