package io.parquetry.bench;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/**
 * Rows in the envelopes of Debezium's PostgreSQL connector: half inserts, the rest updates and
 * deletes.
 */
public final class ChangeEvents {
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .name("io.debezium.connector.postgresql.Source")
          .field("version", Schema.STRING_SCHEMA)
          .field("connector", Schema.STRING_SCHEMA)
          .field("name", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("snapshot", Schema.OPTIONAL_STRING_SCHEMA)
          .field("db", Schema.STRING_SCHEMA)
          .field("sequence", Schema.OPTIONAL_STRING_SCHEMA)
          .field("ts_us", Schema.OPTIONAL_INT64_SCHEMA)
          .field("ts_ns", Schema.OPTIONAL_INT64_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("txId", Schema.OPTIONAL_INT64_SCHEMA)
          .field("lsn", Schema.OPTIONAL_INT64_SCHEMA)
          .field("xmin", Schema.OPTIONAL_INT64_SCHEMA)
          .build();

  private ChangeEvents() {}

  /**
   * One event for each row.
   *
   * @param beforeImages whether updates carry the old row, as with REPLICA IDENTITY FULL
   */
  public static List<Struct> of(List<Struct> rows, boolean beforeImages) {
    SchemaBuilder builder = SchemaBuilder.struct().name("shop.public.items.Value").optional();
    rows.get(0).schema().fields().forEach(field -> builder.field(field.name(), field.schema()));
    Schema image = builder.build();
    Schema envelope =
        SchemaBuilder.struct()
            .name("shop.public.items.Envelope")
            .field("before", image)
            .field("after", image)
            .field("source", SOURCE)
            .field("op", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
            .field("ts_us", Schema.OPTIONAL_INT64_SCHEMA)
            .field("ts_ns", Schema.OPTIONAL_INT64_SCHEMA)
            .build();
    Random random = new Random(1);
    List<Struct> events = new ArrayList<>();
    long micros = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli() * 1000;
    long lsn = 22_000_000;
    for (Struct original : rows) {
      Struct row = new Struct(image);
      original.schema().fields().forEach(field -> row.put(field.name(), original.get(field)));
      int draw = random.nextInt(10);
      String op = draw < 5 ? "c" : draw < 9 ? "u" : "d";
      micros += random.nextInt(2000);
      lsn += 100 + random.nextInt(200);
      Struct source =
          new Struct(SOURCE)
              .put("version", "3.7.1.Final")
              .put("connector", "postgresql")
              .put("name", "shop")
              .put("snapshot", "false")
              .put("db", "shop")
              .put("schema", "public")
              .put("table", "items")
              .put("sequence", "[\"" + (lsn - 56) + "\",\"" + lsn + "\"]")
              .put("txId", events.size() / 4L)
              .put("lsn", lsn);
      Struct event =
          new Struct(envelope)
              .put("before", op.equals("d") || (op.equals("u") && beforeImages) ? row : null)
              .put("after", op.equals("d") ? null : row)
              .put("source", stamp(source, micros * 1000))
              .put("op", op);
      events.add(stamp(event, micros * 1000 + random.nextInt(400_000_000)));
    }
    return events;
  }

  private static Struct stamp(Struct struct, long nanos) {
    return struct.put("ts_ms", nanos / 1_000_000).put("ts_us", nanos / 1000).put("ts_ns", nanos);
  }
}
