package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.SinkHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each row of the table of layouts in docs/migration.md. */
class MigrationLayoutsTest {
  private static final Pattern ROW =
      Pattern.compile("\\|[^|]*Partitioner[^|]*\\| `(.+)` \\| `(.+)` \\|");
  private static final Schema ORDER =
      SchemaBuilder.struct()
          .field("id", Schema.INT64_SCHEMA)
          .field("country", Schema.STRING_SCHEMA)
          .build();

  static Stream<Arguments> layouts() throws IOException {
    return Files.readAllLines(Path.of("docs/migration.md")).stream()
        .map(ROW::matcher)
        .filter(Matcher::matches)
        .map(row -> Arguments.of(row.group(1), row.group(2)));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void theLayoutIsKept(String template, String directory, @TempDir Path root) {
    Map<String, String> settings =
        Map.of("directory.template", template, "partition.columns.skip", "false");
    try (SinkHarness sink = new SinkHarness(root, settings)) {
      Struct order = new Struct(ORDER).put("id", 1L).put("country", "DE");
      long time = Instant.parse("2025-03-09T14:30:00Z").toEpochMilli();
      sink.put(
          new SinkRecord(
              "orders", 3, null, null, ORDER, order, 0, time, TimestampType.CREATE_TIME));
      List<Path> files = sink.commit();
      assertThat(files).extracting(Path::getParent).containsExactly(root.resolve(directory));
      assertThat(DuckDb.types(files.get(0))).containsOnlyKeys("id", "country");
    }
  }
}
