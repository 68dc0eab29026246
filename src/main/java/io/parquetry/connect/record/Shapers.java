package io.parquetry.connect.record;

import java.util.Set;

/** Forwards to the class of this name in {@code record.layout}, until its callers import that. */
public final class Shapers {
  private Shapers() {}

  public static Shaper of(ShapeSettings settings, Set<String> partitionColumnsToSkip) {
    return io.parquetry.connect.record.layout.Shapers.of(settings, partitionColumnsToSkip);
  }
}
