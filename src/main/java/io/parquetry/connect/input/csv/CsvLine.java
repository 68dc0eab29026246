package io.parquetry.connect.input.csv;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One record of a CSV message.
 *
 * @param number the line on which it starts, from 1
 * @param fields null for a field that is empty and not quoted
 */
record CsvLine(long number, List<@Nullable String> fields) {
  /** The number of fields, without blank ones at the end. */
  int width() {
    int width = fields.size();
    while (width > 0 && isBlank(fields.get(width - 1))) {
      width--;
    }
    return width;
  }

  /** Whether the line is just {@code ""}, which is how a table of one column spells empty text. */
  boolean isOneEmptyText() {
    return fields.size() == 1 && "".equals(fields.get(0));
  }

  /** The fields as the names of a header. */
  List<String> names() {
    return fields.subList(0, width()).stream()
        .map(field -> field == null ? "" : field.strip())
        .toList();
  }

  /** Names the delimiter that a line seems to have, if it came out as one field. */
  @Nullable String likelyDelimiter(String configured) {
    String only = width() == 1 ? fields.get(0) : null;
    return only == null
        ? null
        : Stream.of(";", "\t", "|", ",")
            .filter(other -> !other.equals(configured) && only.contains(other))
            .map(other -> other.replace("\t", "\\t"))
            .findFirst()
            .orElse(null);
  }

  /** Whether the line has several fields, and a space after every delimiter. */
  boolean isPadded() {
    int width = width();
    return width > 1
        && fields.subList(1, width).stream()
            .allMatch(field -> field != null && field.startsWith(" "));
  }

  private static boolean isBlank(@Nullable String field) {
    return field == null || field.isBlank();
  }
}
