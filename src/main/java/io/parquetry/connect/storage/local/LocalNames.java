package io.parquetry.connect.storage.local;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Spells local names in UTF-8, whatever the worker's locale. In the POSIX locale of many containers
 * the JDK refuses other than ASCII in a path, except by way of a URI.
 */
final class LocalNames {
  private static final HexFormat ESCAPES = HexFormat.of().withPrefix("%");

  private LocalNames() {}

  static Path path(String absolute) {
    if (isAscii(absolute)) {
      return Path.of(absolute);
    }
    String escaped = ESCAPES.formatHex(absolute.getBytes(StandardCharsets.UTF_8));
    return Path.of(URI.create("file://" + escaped.replace("%2f", "/")));
  }

  static String name(Path file) {
    String name = String.valueOf(file.getFileName());
    if (isAscii(name)) {
      return name;
    }
    String[] levels = file.toUri().getPath().split("/");
    return levels[levels.length - 1];
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(c -> c < 0x80);
  }
}
