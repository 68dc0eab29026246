package io.parquetry.chaos;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.FileTrees;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What befell one store, and what DuckDB finds in it afterwards. */
record Tally(
    String store,
    Map<Fault, Integer> faults,
    int failedTasks,
    long sent,
    long files,
    long lost,
    long doubled) {
  static final String HEADING =
      row(
          "store", "faults", "kills", "freezes", "outages", "failed", "sent", "files", "lost",
          "doubled");

  static Tally count(Lake lake, Map<Fault, Integer> faults, int failedTasks, long sent) {
    Path data = lake.files().get().resolve(Load.TOPIC);
    List<Object> counts =
        DuckDb.query(
                "SELECT count(*), count(DISTINCT id) FILTER (id >= 0 AND id < %d) FROM %s"
                    .formatted(sent, DuckDb.table(data)))
            .get(0);
    long rows = (Long) counts.get(0);
    long distinct = (Long) counts.get(1);
    return new Tally(
        lake.name(),
        faults,
        failedTasks,
        sent,
        FileTrees.dataFiles(data).size(),
        sent - distinct,
        rows - distinct);
  }

  static int total(Map<Fault, Integer> faults) {
    return faults.values().stream().mapToInt(Integer::intValue).sum();
  }

  boolean isClean() {
    return failedTasks == 0 && lost == 0 && doubled == 0;
  }

  @Override
  public String toString() {
    return row(
        store,
        total(faults),
        of(Fault.KILL),
        of(Fault.FREEZE),
        of(Fault.OUTAGE),
        failedTasks,
        sent,
        files,
        lost,
        doubled);
  }

  private int of(Fault fault) {
    return faults.getOrDefault(fault, 0);
  }

  private static String row(Object... cells) {
    return Stream.of(cells).map("%9s"::formatted).collect(Collectors.joining());
  }
}
