package io.parquetry.connect.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetry.connect.ParquetSourceConnector;
import io.parquetry.stack.Broker;
import io.parquetry.stack.SharedStack;
import io.parquetry.stack.Worker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExactlyOnceSourceIT {
  private static final String NAME = "source-exactly-once";
  private static final int FILES = 4;
  private static final int ROWS = 60_000;

  @TempDir Path root;

  @Test
  void eachRowComesOnceThroughAKillInMidFileAndAChangeOfTasks() {
    for (long i = 0; i < FILES; i++) {
      SourceHarness.writeIds(root.resolve(i + ".parquet"), i * ROWS, (i + 1) * ROWS);
    }
    Broker broker = SharedStack.broker();
    broker.createTopic(NAME, 2);
    Map<String, String> config =
        new HashMap<>(
            Map.of(
                "connector.class",
                ParquetSourceConnector.class.getName(),
                "storage.url",
                root.toString(),
                "topic",
                NAME,
                "exactly.once.support",
                "required",
                "value.converter",
                "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable",
                "false"));

    try (Worker worker =
        Worker.distributed(broker).set("exactly.once.source.support", "enabled").start()) {
      worker.rest().create(NAME, config);
      worker
          .rest()
          .await(
              NAME,
              "a file that is partly read",
              () -> offsets(worker).anyMatch(offset -> offset.path("rows").asInt() < ROWS / 2));
      worker.process().kill();
      int atKill = broker.read(NAME, 1).size();
      assertThat(atKill).isLessThan(FILES * ROWS);

      worker.restart();
      worker
          .rest()
          .await(
              NAME,
              "more rows",
              () -> offsets(worker).mapToInt(offset -> offset.path("rows").asInt()).sum() > atKill);
      config.put("tasks.max", "3");
      worker.rest().create(NAME, config);
      worker
          .rest()
          .await(
              NAME,
              "three tasks and all files",
              () ->
                  worker.rest().status(NAME).path("tasks").size() == 3
                      && offsets(worker).filter(offset -> offset.path("done").asBoolean()).count()
                          == FILES);

      long[] ids =
          broker.read(NAME, FILES * ROWS).stream().mapToLong(SourceIT::id).sorted().toArray();
      assertThat(ids).isEqualTo(LongStream.range(0, (long) FILES * ROWS).toArray());
    }
  }

  private static Stream<JsonNode> offsets(Worker worker) {
    return worker
        .rest()
        .call("GET", "/connectors/" + NAME + "/offsets", null)
        .body()
        .path("offsets")
        .valueStream()
        .map(entry -> entry.path("offset"));
  }
}
