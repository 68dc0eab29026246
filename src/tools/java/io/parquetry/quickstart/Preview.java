package io.parquetry.quickstart;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.Project;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Prints Parquet files, their schema and their first rows as DuckDB reads them. */
final class Preview {
  private static final int MAX_FILES = 10;
  private static final int MAX_ROWS = 8;
  private static final int MAX_CELL = 44;
  private static final int PAGE_WIDTH = 120;

  private final PrintStream out;

  Preview(PrintStream out) {
    this.out = out;
  }

  void show(List<Path> files) throws IOException {
    out.println("Files:");
    for (Path file : files.subList(0, Math.min(files.size(), MAX_FILES))) {
      out.printf(
          Locale.ROOT, "  %s (%,d bytes)%n", Project.path("").relativize(file), Files.size(file));
    }
    if (files.size() > MAX_FILES) {
      out.println("  and " + (files.size() - MAX_FILES) + " more");
    }
    String list =
        files.stream()
            .map(Path::toString)
            .filter(name -> name.endsWith(".parquet"))
            .map(DuckDb::literal)
            .collect(Collectors.joining(", "));
    if (!list.isEmpty()) {
      showTable("read_parquet([" + list + "], union_by_name = true)");
    }
  }

  private void showTable(String table) {
    out.println("\nSchema, as DuckDB reads it:");
    print(
        columns("SELECT column_name, column_type FROM (DESCRIBE FROM " + table + ")"),
        PAGE_WIDTH * 3 / 4);
    String count = columns("SELECT count(*) FROM " + table).get(0).get(1);
    out.println(
        "\nRows: "
            + count
            + (Long.parseLong(count) > MAX_ROWS ? ". The first " + MAX_ROWS + ":" : ""));
    print(columns("SELECT COLUMNS(*)::VARCHAR FROM " + table + " LIMIT " + MAX_ROWS), MAX_CELL);
  }

  /** The result column by column, each with its name first. */
  private static List<List<String>> columns(String query) {
    Map<String, List<String>> columns = new LinkedHashMap<>();
    for (Map<String, Object> row : DuckDb.records(query)) {
      row.forEach(
          (name, value) ->
              columns
                  .computeIfAbsent(name, unused -> new ArrayList<>(List.of(name)))
                  .add(Objects.toString(value, "NULL")));
    }
    return List.copyOf(columns.values());
  }

  /** Columns that do not fit the page continue in another block below. */
  private void print(List<List<String>> columns, int maxCell) {
    String[] lines = new String[columns.get(0).size()];
    Arrays.fill(lines, "");
    int used = 0;
    for (List<String> column : columns) {
      List<String> cells =
          column.stream()
              .map(cell -> StringUtils.abbreviate(cell.replaceAll("\\p{Cc}", " "), maxCell))
              .toList();
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      if (used > 0 && used + width + 2 > PAGE_WIDTH) {
        Stream.of(lines).map(String::stripTrailing).forEach(out::println);
        out.println();
        Arrays.fill(lines, "");
        used = 0;
      }
      Arrays.setAll(lines, row -> lines[row] + "  " + StringUtils.rightPad(cells.get(row), width));
      used += width + 2;
    }
    Stream.of(lines).map(String::stripTrailing).forEach(out::println);
  }
}
