package io.parquetry.connect.input;

import io.parquetry.connect.input.avro.AvroReader;
import io.parquetry.connect.input.csv.CsvRecordReader;
import io.parquetry.connect.input.grok.GrokReader;
import io.parquetry.connect.input.json.JsonReader;
import io.parquetry.connect.input.json.SchemalessReader;
import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.Store;
import java.util.Objects;

/** Picks the reader for a connector's {@code input.format}. */
public final class Readers {
  private Readers() {}

  /** The reader of one task. It does no I/O until the first record. */
  public static RecordReader open(InputSettings settings, Store store, TaskMetrics metrics) {
    return switch (settings.format()) {
      case CONNECT -> converted(new StructReader(), new SchemalessReader(settings, store, metrics));
      case JSON -> new JsonReader(settings, store, metrics);
      case AVRO -> new AvroReader(Objects.requireNonNull(settings.avro()), settings.maxDepth());
      case CSV -> new CsvRecordReader(settings);
      case GROK -> new GrokReader(Objects.requireNonNull(settings.grok()), settings.time());
    };
  }

  private static RecordReader converted(RecordReader structs, RecordReader schemaless) {
    return (record, target) ->
        (record.valueSchema() == null ? schemaless : structs).read(record, target);
  }
}
