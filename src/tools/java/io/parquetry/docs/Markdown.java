package io.parquetry.docs;

import java.util.List;
import java.util.stream.Collectors;

/** The little Markdown that generated pages need. */
public final class Markdown {
  private Markdown() {}

  public static String table(List<String> header, List<List<String>> rows) {
    return row(header)
        + "|"
        + "---|".repeat(header.size())
        + "\n"
        + rows.stream().map(Markdown::row).collect(Collectors.joining());
  }

  public static String code(String text) {
    return "`" + text + "`";
  }

  private static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.strip().replace("|", "\\|").replaceAll("\\s*\n\\s*", " "))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
