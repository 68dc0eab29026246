package io.parquetry.connect.source;

import static io.parquetry.connect.source.SourceHarness.ids;
import static io.parquetry.connect.source.SourceHarness.writeIds;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowsTest {
  private static final Instant TEN = Instant.parse("2024-05-01T10:00:00Z");
  private static final String MINUTES = "source.path=web/{time:yyyy-MM-dd/HH-mm}.*";

  @TempDir Path root;

  @Test
  void aSingleRunReadsExactlyItsMinutesAndListsOnlyTheirDay() {
    for (int minute = 52; minute < 60; minute++) {
      writeIds(
          root.resolve("webactivity/2015-01-01/09-" + minute + ".parquet"), minute, minute + 1);
    }
    writeIds(root.resolve("webactivity/2015-01-02/09-55.parquet"), 0, 1);
    try (SourceHarness source =
        new SourceHarness(
            root,
            "source.path=webactivity/{time:yyyy-MM-dd/HH-mm}.*",
            "window.duration=5m",
            "window.delay=1m",
            "window.start=2015-01-01T10:00:00Z")) {
      assertThat(ids(source.drain())).containsExactly(54L, 55L, 56L, 57L, 58L);
      assertThat(source.requests)
          .filteredOn(request -> !request.startsWith("open"))
          .containsExactly("list webactivity/2015-01-01");
      assertThat(source.drainAfter(Duration.ofHours(1))).isEmpty();
    }
  }

  @Test
  void aSingleRunSpellsItsTimesInTheZoneOverAChangeOfTheClocks() {
    for (int hour = 0; hour < 6; hour++) {
      writeIds(root.resolve("day=2024-10-27/hour=0" + hour + "/f"), hour, hour + 1);
    }
    assertThat(
            ids(
                SourceHarness.read(
                    root,
                    "source.path=day={time:yyyy-MM-dd}/hour={time:HH}",
                    "time.zone=Europe/Berlin",
                    "window.duration=4h",
                    "window.start=2024-10-27T04:00:00+01:00")))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void withoutAWindowAllTimesAreRead() {
    file(-100_000, 1);
    file(100_000, 1);
    assertThat(SourceHarness.read(root, MINUTES)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"1,1", "3,1", "1,3", "3,3"})
  void windowsFollowEachOtherOverAStopLongerThanTheLookBack(int rowsPerFile, int tasksAfter) {
    IntStream.of(-7, -5, -1, 0, 4, 5, 600, 30_000, 40_000)
        .forEach(minute -> file(minute, rowsPerFile));
    try (SourceHarness source =
        new SourceHarness(
            root, MINUTES, "window.duration=5m", "window.delay=1m", "window.lookback=10m")) {
      assertThat(ids(source.drainAfter(Duration.ofMinutes(1))))
          .isEqualTo(rows(rowsPerFile, -5, -1));
      assertThat(source.drainAfter(Duration.ofMinutes(4))).isEmpty();
      assertThat(ids(source.drainAfter(Duration.ofMinutes(1)))).isEqualTo(rows(rowsPerFile, 0, 4));
      source.restart(tasksAfter);
      assertThat(ids(source.drainAfter(Duration.ofMinutes(30_005))))
          .containsExactlyInAnyOrderElementsOf(rows(rowsPerFile, 5, 600, 30_000));
      source.restart(2);
      assertThat(source.drain()).isEmpty();
    }
  }

  @Test
  void aRestartListsOnlyFromWhereTheTaskWas() {
    file(-1, 2);
    file(5000, 2);
    try (SourceHarness source =
        new SourceHarness(root, MINUTES, "window.duration=5m", "window.lookback=10m")) {
      source.drain();
      source.drainAfter(Duration.ofMinutes(5000));
      assertThat(source.drainAfter(Duration.ofMinutes(5))).hasSize(2);
      source.restart(1);
      source.requests.clear();
      assertThat(source.drain()).isEmpty();
      assertThat(source.requests).containsExactly("list web/2024-05-04");
    }
  }

  @Test
  void aLateFileIsReadWithinTheLookBack() {
    try (SourceHarness source =
        new SourceHarness(root, MINUTES, "window.duration=5m", "window.lookback=1h")) {
      source.drain();
      source.drainAfter(Duration.ofHours(2));
      file(59, 1);
      file(60, 1);
      assertThat(ids(source.drainLater())).isEqualTo(rows(1, 60));
    }
  }

  @Test
  void aPartitionLongerThanTheWindowIsWatchedWhileItFills() {
    writeIds(root.resolve("2024-05-01/a"), 0, 1);
    writeIds(root.resolve("2024-04-30/a"), 9, 10);
    try (SourceHarness source =
        new SourceHarness(
            root, "source.path={time:yyyy-MM-dd}", "window.duration=5m", "window.lookback=0")) {
      assertThat(ids(source.drain())).containsExactly(0L);
      writeIds(root.resolve("2024-05-01/b"), 1, 2);
      assertThat(ids(source.drainAfter(Duration.ofMinutes(5)))).containsExactly(1L);
    }
  }

  @Test
  void aWindowWaitsForAFileThatIsToBeTriedAgain() {
    file(-5, 1);
    try (SourceHarness source =
        new SourceHarness(root, MINUTES, "window.duration=5m", "window.lookback=0")) {
      source.failing = request -> request.startsWith("open");
      source.drain();
      source.drainAfter(Duration.ofMinutes(10));
      source.failing = request -> false;
      assertThat(ids(source.drainAfter(Duration.ofMinutes(10)))).isEqualTo(rows(1, -5));
    }
  }

  @Test
  void noOffsetGetsAheadOfTheRecordThatCarriesTheWindows() {
    file(-1, 3);
    try (SourceHarness source = new SourceHarness(root, MINUTES, "window.duration=5m")) {
      source.acknowledging = false;
      assertThat(ids(source.poll())).containsExactly(-10L);
      assertThat(source.poll()).isEmpty();
      source.acknowledging = true;
      source.restart(2);
      assertThat(ids(source.drainAfter(Duration.ofDays(3)))).containsExactly(-9L, -8L);
    }
  }

  @Test
  void anOriginThatAPersonSetsBeginsTheWindowsEarlier() {
    IntStream.of(-61, -60, -1).forEach(minute -> file(minute, 2));
    try (SourceHarness source = new SourceHarness(root, MINUTES, "window.duration=5m")) {
      assertThat(ids(source.drain())).isEqualTo(rows(2, -1));
      source.restart(1);
      source.offsets.put(Map.of("windows", "0"), Map.of("origin", "2024-05-01T09:00:00Z"));
      assertThat(ids(source.drain())).isEqualTo(rows(2, -60));
    }
  }

  private void file(int minute, int rows) {
    String name =
        DateTimeFormatter.ofPattern("yyyy-MM-dd/HH-mm")
            .format(TEN.plusSeconds(60L * minute).atOffset(ZoneOffset.UTC));
    writeIds(root.resolve("web/" + name + ".parquet"), minute * 10L, minute * 10L + rows);
  }

  private static List<Long> rows(int perFile, int... minutes) {
    return IntStream.of(minutes)
        .boxed()
        .flatMap(minute -> LongStream.range(minute * 10L, minute * 10L + perFile).boxed())
        .toList();
  }
}
