package io.parquetry.connect.path;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells values in paths as Hive does, so that every reader of partitions gets them back. */
public final class HiveEscaping {
  public static final String DEFAULT_NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final String RESERVED = "\"#%'*/:=?\\{[]^";
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();

  private HiveEscaping() {}

  public static String escape(String value) {
    return escapeExcept(value, "");
  }

  /** The value that a name spells. Escaped bytes are UTF-8, as DuckDB and pyarrow write them. */
  public static String unescape(String name) {
    return ESCAPES
        .matcher(name)
        .replaceAll(
            run ->
                Matcher.quoteReplacement(
                    new String(HEX.parseHex(run.group()), StandardCharsets.UTF_8)));
  }

  /** Whether readers pass over a file or directory of this name. */
  public static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }

  static String escapeExcept(String value, String kept) {
    StringBuilder escaped = new StringBuilder(value.length());
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c < 0x20 || c == 0x7F || (RESERVED.indexOf(c) >= 0 && kept.indexOf(c) < 0)) {
        escaped.append(HEX.formatHex(new byte[] {(byte) c}));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  /** The same value, spelled so that readers take it neither for null nor for a hidden name. */
  static String escapeFirst(String escaped) {
    String first = escaped.substring(0, escaped.offsetByCodePoints(0, 1));
    return HEX.formatHex(first.getBytes(StandardCharsets.UTF_8))
        + escaped.substring(first.length());
  }
}
