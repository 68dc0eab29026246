package io.parquetry.bench;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;

/**
 * The records of one Kafka partition. Each is made when it is asked for, as a worker makes it, so a
 * converter's work counts towards the side that needs it.
 */
public record Feed(int size, IntFunction<SchemaAndValue> values) {
  public static final String TOPIC = "bench";

  /** The consumer's default for {@code max.poll.records}. */
  private static final int BATCH = 500;

  private static final long FIRST_TIMESTAMP = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  public static Feed ofStructs(List<Struct> rows) {
    return new Feed(rows.size(), i -> new SchemaAndValue(rows.get(i).schema(), rows.get(i)));
  }

  /** Messages as ByteArrayConverter passes them on. */
  public static Feed ofBytes(List<byte[]> messages) {
    return new Feed(
        messages.size(), i -> new SchemaAndValue(Schema.OPTIONAL_BYTES_SCHEMA, messages.get(i)));
  }

  public static Feed converted(List<byte[]> messages, Converter converter) {
    return new Feed(messages.size(), i -> converter.toConnectData(TOPIC, messages.get(i)));
  }

  /** The records of one poll, from an offset on. */
  public List<SinkRecord> poll(int offset) {
    List<SinkRecord> batch = new ArrayList<>(BATCH);
    for (int i = offset; i < Math.min(size, offset + BATCH); i++) {
      SchemaAndValue value = values.apply(i);
      batch.add(
          new SinkRecord(
              TOPIC,
              0,
              null,
              null,
              value.schema(),
              value.value(),
              i,
              FIRST_TIMESTAMP + i,
              TimestampType.CREATE_TIME));
    }
    return batch;
  }
}
