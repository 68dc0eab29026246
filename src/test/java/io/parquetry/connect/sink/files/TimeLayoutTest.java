package io.parquetry.connect.sink.files;

import static io.parquetry.connect.sink.files.Visits.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.SinkHarness;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeLayoutTest {
  @TempDir Path root;

  @Test
  void lateRecordsGoToTheirOwnDayAndCutNothingShort() {
    try (SinkHarness sink =
        new SinkHarness(root, Map.of("directory.template", "day={time:yyyy-MM-dd}"))) {
      for (int offset = 0; offset < 100; offset++) {
        sink.put(
            at(offset, offset % 10 == 5 ? "2024-03-01T23:59:59.999Z" : "2024-03-08T00:00:00Z"));
      }
      assertThat(rowsByDirectory(sink))
          .isEqualTo(Map.of("day=2024-03-01", 10L, "day=2024-03-08", 90L));
      assertThat(sink.published()).hasSize(2);
    }
  }

  /** Zones whose clocks change by an hour, by half an hour, at midnight, and by a whole day. */
  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2024-03-31T01:00:00Z, yyyy-MM-dd/HH",
    "Europe/Berlin, 2024-10-27T01:00:00Z, yyyy-MM-dd/HHZ",
    "Australia/Lord_Howe, 2024-04-06T15:00:00Z, yyyy-MM-dd/HH",
    "America/Sao_Paulo, 2018-02-18T02:00:00Z, yyyy-MM-dd",
    "Pacific/Apia, 2011-12-30T10:00:00Z, yyyy/MM/dd",
    "Asia/Kathmandu, 1969-12-31T18:30:00Z, yyyy-MM"
  })
  void everyRecordIsInTheDirectoryOfItsLocalTime(String zone, Instant change, String pattern) {
    Random random = new Random(1);
    Map<String, Long> expected = new HashMap<>();
    try (SinkHarness sink =
        new SinkHarness(
            root, Map.of("directory.template", "{time:" + pattern + "}", "time.zone", zone))) {
      for (int offset = 0; offset < 2000; offset++) {
        Instant time =
            change
                .plus(Duration.ofMinutes(15L * random.nextInt(-24, 24)))
                .minusMillis(random.nextInt(2));
        expected.merge(
            DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time.atZone(ZoneId.of(zone))),
            1L,
            Long::sum);
        sink.put(at(offset, time.toString()));
      }
      assertThat(rowsByDirectory(sink)).isEqualTo(expected);
      assertThat(sink.published()).hasSize(expected.size());
    }
  }

  @Test
  void weeksAreIsoWeeksAndColonsAreEscaped() {
    try (SinkHarness sink =
        new SinkHarness(
            root, Map.of("directory.template", "{time:YYYY-'W'ww}/{time:MMM}/at={time:HH:mm}"))) {
      sink.put(at(0, "2021-01-03T10:30:00Z")).put(at(1, "2021-09-06T00:00:00Z"));
      assertThat(rowsByDirectory(sink))
          .containsOnlyKeys("2020-W53/Jan/at=10%3A30", "2021-W36/Sep/at=00%3A00");
    }
  }

  @Test
  void aMissingTimeGoesToTheNullPartitionAtEveryLevel() {
    try (SinkHarness sink =
        new SinkHarness(root, Map.of("directory.template", "{time:'year'=yyyy/'month'=MM}"))) {
      sink.put(at(0, null));
      assertThat(rowsByDirectory(sink))
          .containsOnlyKeys("year=__HIVE_DEFAULT_PARTITION__/month=__HIVE_DEFAULT_PARTITION__");
    }
  }

  @Test
  void timeComesFromAFieldAndWhatIsNoTimeIsABadRecord() {
    try (SinkHarness sink =
        new SinkHarness(
            root,
            Map.of(
                "directory.template",
                "d={time:yyyy-MM-dd}",
                "time.source",
                "value.note",
                "time.format",
                "dd/MM/yyyy HH:mm"))) {
      sink.put(
          visit(0, "DE", "2024-02-29T23:00:00-05:00"),
          visit(1, "DE", "02/01/2024 10:00"),
          visit(2, "DE", "yesterday"),
          visit(3, "DE", null));
      assertThat(rowsByDirectory(sink))
          .containsOnlyKeys("d=2024-03-01", "d=2024-01-02", "d=__HIVE_DEFAULT_PARTITION__");
      assertThat(sink.bad())
          .singleElement()
          .satisfies(
              bad -> assertThat(bad.message()).contains("time.source").doesNotContain("yesterday"));
    }
  }

  @Test
  void anEpochNumberInTheWrongUnitIsABadRecord() {
    try (SinkHarness sink =
        new SinkHarness(
            root,
            Map.of(
                "directory.template",
                "{time:yyyy}",
                "time.source",
                "value.id",
                "time.unit",
                "seconds"))) {
      sink.put(visit(1_700_000_000L, "DE"), visit(1_700_000_000_000L, "DE"));
      assertThat(rowsByDirectory(sink)).containsOnlyKeys("2023");
      assertThat(sink.bad())
          .singleElement()
          .satisfies(bad -> assertThat(bad.message()).contains("time.unit"));
    }
  }

  @Test
  void theWallClockIgnoresTheRecordsTime() {
    Clock clock = Clock.fixed(Instant.parse("2030-06-01T12:00:00Z"), ZoneOffset.UTC);
    try (SinkHarness sink =
        new SinkHarness(
            root,
            Map.of("directory.template", "{time:yyyy-MM-dd}", "time.source", "WallClock"),
            clock)) {
      sink.put(at(0, "2001-01-01T00:00:00Z"));
      assertThat(rowsByDirectory(sink)).containsOnlyKeys("2030-06-01");
    }
  }

  @ParameterizedTest
  @CsvSource({"IsoDate, 2024-03-05Z", "IsoTimestamp, 2024-03-05T01:00:00Z"})
  void theZOfDebeziumsLocalTimesNamesNoZone(String type, String text) {
    Schema schema =
        SchemaBuilder.struct()
            .field("at", SchemaBuilder.string().name("io.debezium.time." + type).build())
            .build();
    try (SinkHarness sink =
        new SinkHarness(
            root,
            Map.of(
                "directory.template",
                "{time:yyyy-MM-dd}",
                "time.source",
                "value.at",
                "time.zone",
                "America/New_York"))) {
      assertThat(sink.put(new Struct(schema).put("at", text)).commit())
          .extracting(Path::getParent)
          .containsExactly(root.resolve("2024-03-05"));
    }
  }
}
