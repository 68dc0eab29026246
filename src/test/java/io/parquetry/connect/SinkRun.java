package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.ConnectClient;
import io.parquetry.stack.Messages;
import io.parquetry.stack.SampleConfig;
import io.parquetry.stack.SharedStack;
import io.parquetry.stack.Worker;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** A sample config at work on a topic of its own, of orders numbered like their offsets. */
public final class SinkRun implements AutoCloseable {
  private static final Schema ORDER =
      SchemaBuilder.struct()
          .field("id", Schema.INT64_SCHEMA)
          .field("country", Schema.STRING_SCHEMA)
          .field("note", Schema.STRING_SCHEMA)
          .build();

  /** Of both the topic and the connector. */
  public final String name = "orders-" + UUID.randomUUID().toString().substring(0, 8);

  public final Map<String, String> config;
  private final ConnectClient rest;
  private final Random random = new Random(1);
  private long sent;

  public SinkRun(Worker worker, String sample, Map<String, String> storage) {
    rest = worker.rest();
    config = new HashMap<>(SampleConfig.named(sample).config());
    config.putAll(storage);
    config.putAll(Map.of("name", name, "topics", name, "rollover.interval", "300ms"));
    SharedStack.broker().createTopic(name, 1);
  }

  /** Sends orders from de and fr in turn, each with a note that does not compress. */
  public void send(int orders, int noteBytes) {
    byte[][] messages = new byte[orders][];
    for (int i = 0; i < orders; i++, sent++) {
      byte[] note = new byte[noteBytes * 3 / 4];
      random.nextBytes(note);
      messages[i] =
          Messages.json(
              new Struct(ORDER)
                  .put("id", sent)
                  .put("country", sent % 2 == 0 ? "de" : "fr")
                  .put("note", Base64.getEncoder().encodeToString(note)));
    }
    SharedStack.broker().send(name, messages);
  }

  public void start() {
    rest.create(name, config);
  }

  public void awaitCaughtUp() {
    String group = config.getOrDefault("consumer.override.group.id", "connect-" + name);
    rest.await(name, "the last commit", () -> SharedStack.broker().hasCaughtUp(group, name));
  }

  public void assertEachOrderOnceIn(Path directory) {
    assertThat(DuckDb.column("SELECT id FROM " + DuckDb.table(directory) + " ORDER BY id"))
        .isEqualTo(LongStream.range(0, sent).boxed().toList());
  }

  @Override
  public void close() {
    rest.call("DELETE", "/connectors/" + name, null);
  }
}
