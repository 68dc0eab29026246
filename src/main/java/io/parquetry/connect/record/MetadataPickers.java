package io.parquetry.connect.record;

import io.parquetry.connect.types.RowSchema;

/** Picks change metadata. It is null for a tombstone; any other message is a bad record. */
final class MetadataPickers {

  private MetadataPickers() {}

  static Picker of(String name) {
    return Metadata.named(name).map(MetadataPickers::common).orElseGet(() -> sourceField(name));
  }

  private static Picker common(Metadata metadata) {
    SchemaCache<RowSchema, Envelope> envelopes = new SchemaCache<>(Envelope::new);
    Scratch scratch = new Scratch();
    return (record, row) -> {
      if (row.isTombstone()) {
        return scratch.showNull(metadata.type());
      }
      Envelope envelope = envelopes.get(row.schema());
      return metadata.show(envelope, row, envelope.operation(row), scratch);
    };
  }

  private static Picker sourceField(String name) {
    SchemaCache<RowSchema, Envelope> envelopes = new SchemaCache<>(Envelope::new);
    SchemaCache<Envelope, Descent> fields =
        new SchemaCache<>(envelope -> envelope.source().field(name));
    Cell cell = new Cell();
    return (record, row) -> {
      Envelope envelope = envelopes.get(row.schema());
      if (!row.isTombstone()) {
        envelope.operation(row);
      }
      return fields.get(envelope).follow(row.vectors(), row.index(), cell);
    };
  }
}
