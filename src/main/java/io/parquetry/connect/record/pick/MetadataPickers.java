package io.parquetry.connect.record.pick;

import io.parquetry.connect.record.Cell;
import io.parquetry.connect.record.Descent;
import io.parquetry.connect.record.Metadata;
import io.parquetry.connect.record.Picker;
import io.parquetry.connect.record.SchemaCache;
import io.parquetry.connect.record.Scratch;
import io.parquetry.connect.record.change.Envelope;

/** Picks change metadata. It is null for a tombstone; any other message is a bad record. */
final class MetadataPickers {

  private MetadataPickers() {}

  static Picker of(String name) {
    return Metadata.named(name).map(MetadataPickers::common).orElseGet(() -> sourceField(name));
  }

  private static Picker common(Metadata metadata) {
    SchemaCache<Envelope> envelopes = new SchemaCache<>(Envelope::new);
    Scratch scratch = new Scratch();
    return (record, row) -> {
      if (row.isTombstone()) {
        return scratch.showNull(metadata.type());
      }
      Envelope envelope = envelopes.get(row.schema());
      return envelope.show(metadata, row, envelope.operation(row), scratch);
    };
  }

  private static Picker sourceField(String name) {
    SchemaCache<Envelope> envelopes = new SchemaCache<>(Envelope::new);
    SchemaCache<Descent> fields =
        new SchemaCache<>(schema -> envelopes.get(schema).source().field(name));
    Cell cell = new Cell();
    return (record, row) -> {
      if (!row.isTombstone()) {
        envelopes.get(row.schema()).operation(row);
      }
      return fields.get(row.schema()).follow(row.vectors(), row.index(), cell);
    };
  }
}
