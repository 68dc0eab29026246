package io.parquetry.connect;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.Messages;
import io.parquetry.stack.SampleConfig;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Small records and a sink config for the tests that go through a worker. */
final class Orders {
  static final Schema SCHEMA =
      SchemaBuilder.struct()
          .field("id", Schema.INT64_SCHEMA)
          .field("note", SchemaBuilder.string().optional().defaultValue("n/a").build())
          .field("total", Decimal.builder(2).parameter("connect.decimal.precision", "6").build())
          .build();

  private Orders() {}

  /** An order whose note is null, although the field has a default. */
  static byte[] order(long id, String total) {
    return Messages.json(new Struct(SCHEMA).put("id", id).put("total", new BigDecimal(total)));
  }

  static byte[][] range(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> order(id, "9.99")).toArray(byte[][]::new);
  }

  /** The standalone sample, under the name of its topic. */
  static Map<String, String> sink(String topic, Path directory) {
    return SampleConfig.named("standalone-sink.properties")
        .with("name", topic)
        .with("topics", topic)
        .with("storage.url", directory.toString())
        .with("rollover.interval", "2s")
        .config();
  }

  static List<Object> ids(Path directory) {
    return DuckDb.column("SELECT id FROM " + DuckDb.table(directory) + " ORDER BY id");
  }
}
