package io.parquetry.connect.input;

import java.util.Locale;

/** The rules for names of columns that come from the messages themselves. */
public final class ColumnNames {
  private static final int MAX_LENGTH = 255;

  private ColumnNames() {}

  /** Spark and DuckDB take names with the same folded form for one column. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public static boolean isUsable(String name) {
    return !name.isEmpty()
        && name.length() <= MAX_LENGTH
        && name.codePoints().noneMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE);
  }
}
