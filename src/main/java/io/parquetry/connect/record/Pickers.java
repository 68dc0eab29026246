package io.parquetry.connect.record;

/** Forwards to the class of this name in {@code record.pick}, until its callers import that. */
public final class Pickers {
  private Pickers() {}

  public static Picker of(Selector selector, ShapeSettings settings) {
    return io.parquetry.connect.record.pick.Pickers.of(selector, settings);
  }
}
