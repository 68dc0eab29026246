package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.ConnectClient;
import io.parquetry.stack.S3Server;
import io.parquetry.stack.SharedStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The two ways of taking over in docs/migration.md. Confluent's sink is not run: DuckDB writes the
 * file that it would have left, and its group's offset is set by hand.
 */
class MigrationIT {
  private static final long LEFT_OFF_AT = 60;

  private final S3Server s3 = S3Server.shared();
  private final String bucket = s3.newBucket();
  private final ConnectClient rest = SharedStack.worker().rest();
  private final SinkRun run =
      new SinkRun(SharedStack.worker(), "from-confluent-s3.json", s3.settings(bucket));
  private final Path directory =
      s3.directory(bucket).resolve("topics/" + run.name + "/partition=0");

  @BeforeEach
  void leaveWhatTheOldSinkWould() throws IOException {
    run.send(100, 8);
    Path file =
        Files.createDirectories(directory).resolve(run.name + "+0+0000000000.snappy.parquet");
    DuckDb.execute(
        "COPY (SELECT range AS id FROM range(" + LEFT_OFF_AT + ")) TO " + DuckDb.literal(file));
  }

  @AfterEach
  void delete() {
    run.close();
  }

  @Test
  void theOldGroupIsTakenOver() throws Exception {
    String group = "connect-old-" + run.name;
    SharedStack.broker()
        .admin()
        .alterConsumerGroupOffsets(
            group, Map.of(new TopicPartition(run.name, 0), new OffsetAndMetadata(LEFT_OFF_AT)))
        .all()
        .get();
    run.config.put("consumer.override.group.id", group);
    run.start();
    run.awaitCaughtUp();
    run.assertEachOrderOnceIn(directory);
  }

  @Test
  void offsetsAreSetBeforeTheFirstStart() {
    run.config.remove("consumer.override.group.id");
    rest.require(
        "POST",
        "/connectors",
        Map.of("name", run.name, "config", run.config, "initial_state", "STOPPED"));
    Map<String, Object> offset =
        Map.of(
            "partition",
            Map.of("kafka_topic", run.name, "kafka_partition", 0),
            "offset",
            Map.of("kafka_offset", LEFT_OFF_AT));
    rest.require(
        "PATCH", "/connectors/" + run.name + "/offsets", Map.of("offsets", List.of(offset)));
    rest.require("PUT", "/connectors/" + run.name + "/resume", null);
    rest.awaitState(run.name, "RUNNING");
    run.awaitCaughtUp();
    run.assertEachOrderOnceIn(directory);
  }

  @Test
  void validationNamesOurKeys() {
    run.config.putAll(Map.of("flush.size", "1000", "s3.bucket.name", bucket));
    Map<String, List<String>> mistakes = rest.validate(run.config);
    assertThat(mistakes).containsOnlyKeys("flush.size", "s3.bucket.name");
    assertThat(mistakes.get("flush.size").get(0)).contains("rollover.records");
  }
}
