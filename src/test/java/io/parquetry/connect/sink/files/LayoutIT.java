package io.parquetry.connect.sink.files;

import static io.parquetry.connect.sink.files.Visits.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.Broker;
import io.parquetry.stack.ConnectClient;
import io.parquetry.stack.FileTrees;
import io.parquetry.stack.Messages;
import io.parquetry.stack.SampleConfig;
import io.parquetry.stack.SharedStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutIT {
  private static final int RECORDS = 20_000;
  private static final long DAY = Duration.ofDays(1).toMillis();

  private final Broker broker = SharedStack.broker();
  private final ConnectClient rest = SharedStack.worker().rest();

  @TempDir Path lake;

  @Test
  void theSampleSpreadsRecordsByFieldAndDayThroughSpillAndATaskRestart() {
    String name = "layout-by-field";
    broker.createTopic(name, 2);
    Random random = new Random(3);
    long noon =
        Instant.now()
            .truncatedTo(java.time.temporal.ChronoUnit.DAYS)
            .minus(Duration.ofHours(12))
            .toEpochMilli();
    List<ProducerRecord<byte[], byte[]>> records =
        IntStream.range(0, RECORDS)
            .mapToObj(
                id ->
                    new ProducerRecord<>(
                        name,
                        id % 2,
                        noon - id % 3 * DAY,
                        Messages.text("key-" + id),
                        Messages.json(visit(id, "c/" + id % 25, noise(random, 300)))))
            .toList();
    broker.send(records.subList(0, RECORDS / 2));
    rest.create(
        name,
        SampleConfig.named("partitioned-by-field-and-day.json")
            .with("topics", name)
            .with("storage.url", lake.toString())
            .with("memory.limit", "1MB")
            .with("rollover.interval", "2s")
            .config());
    try {
      broker.send(records.subList(RECORDS / 2, RECORDS));
      rest.require("POST", "/connectors/" + name + "/tasks/0/restart", null);
      rest.await(name, "every offset", () -> broker.sinkHasCaughtUp(name, name));
    } finally {
      rest.delete(name);
    }
    assertThat(
            DuckDb.query(
                "SELECT count(*), count(DISTINCT id), count(DISTINCT (country, day)),"
                    + " count(*) FILTER (country = 'c/' || id % 25 AND customer = 'key-' || id AND \"at\" = id // 2 AND day = epoch_ms("
                    + noon
                    + " - id % 3 * "
                    + DAY
                    + ")::DATE)"
                    + " FROM read_parquet("
                    + DuckDb.literal(lake + "/" + name + "/**/*.parquet")
                    + ", hive_partitioning = true)"))
        .containsExactly(List.of((long) RECORDS, (long) RECORDS, 75L, (long) RECORDS));
  }

  @Test
  void theRawSampleWritesLines() {
    String name = "layout-raw";
    broker.createTopic(name, 1);
    broker.sendText(name, "first", "zweite Zeile: ä");
    rest.create(
        name,
        SampleConfig.named("raw-lines.json")
            .with("topics", name)
            .with("storage.url", lake.toString())
            .with("directory.template", "{topic}")
            .with("rollover.records", "2")
            .config());
    try {
      rest.await(name, "every offset", () -> broker.sinkHasCaughtUp(name, name));
    } finally {
      rest.delete(name);
    }
    assertThat(FileTrees.files(lake.resolve(name)))
        .singleElement()
        .satisfies(
            file -> assertThat(Files.readString(file)).isEqualTo("first\nzweite Zeile: ä\n"));
  }
}
