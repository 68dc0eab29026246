package io.parquetry.bench;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.FileTrees;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The Parquet files under a directory, as DuckDB sees them. */
public final class ParquetFiles {
  private ParquetFiles() {}

  public static long bytes(Path directory) {
    return FileTrees.bytes(
        FileTrees.files(directory).stream()
            .filter(file -> file.toString().endsWith(".parquet"))
            .toList());
  }

  /** The size of the file that DuckDB makes of the same rows, with one thread and Snappy. */
  public static long duckDbBytes(Path directory, Path scratch) {
    DuckDb.execute("SET threads = 1");
    DuckDb.execute(
        "COPY (FROM "
            + DuckDb.table(directory)
            + ") TO "
            + DuckDb.literal(scratch.resolve("copy.parquet"))
            + " (COMPRESSION snappy)");
    DuckDb.execute("RESET threads");
    return bytes(scratch);
  }

  /**
   * Compares the count and a sum of row hashes. Columns are matched by name and brought to a common
   * type, and a column that one side lacks counts as null.
   */
  public static void requireSameRows(List<Path> directories, long rows) {
    String all =
        IntStream.range(0, directories.size())
            .mapToObj(
                i -> "SELECT " + i + " AS _side, * FROM " + withSortedMaps(directories.get(i)))
            .collect(Collectors.joining(" UNION ALL BY NAME "));
    List<List<Object>> sums =
        DuckDb.query(
            "SELECT count(*), sum(hash(*COLUMNS(* EXCLUDE _side))) FROM ("
                + all
                + ") GROUP BY _side ORDER BY _side");
    if (sums.size() != directories.size()
        || Set.copyOf(sums).size() != 1
        || !sums.get(0).get(0).equals(rows)) {
      throw new IllegalStateException(
          "Expected the same "
              + rows
              + " rows in "
              + directories
              + ", but their counts and hashes are "
              + sums);
    }
  }

  /** A map's entries have no order that a writer must keep. */
  private static String withSortedMaps(Path directory) {
    String columns =
        DuckDb.types(directory).entrySet().stream()
            .map(
                column -> {
                  String name = '"' + column.getKey() + '"';
                  return column.getValue().startsWith("MAP(")
                      ? "list_sort(map_entries(" + name + ")) AS " + name
                      : name;
                })
            .collect(Collectors.joining(", "));
    return "(SELECT " + columns + " FROM " + DuckDb.table(directory) + ")";
  }
}
