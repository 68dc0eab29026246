package io.parquetry.connect.record;

import io.parquetry.connect.types.Scalar;
import java.util.Optional;
import java.util.stream.Stream;

/** The change metadata that every database has. Other names are fields of {@code source}. */
enum Metadata {
  TABLE_NAME("TableName"),
  OPERATION_NAME("OperationName"),
  TIME_STAMP("TimeStamp"),
  TXN_ID("TxnID"),
  UNAVAILABLE_COLUMNS("UnavailableColumns");

  private final String label;

  Metadata(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }

  /** The constant for a name in any letter case. */
  static Optional<Metadata> named(String name) {
    return Stream.of(values()).filter(item -> item.label.equalsIgnoreCase(name)).findFirst();
  }

  static String spelling(String name) {
    return named(name).map(Metadata::label).orElse(name);
  }

  /** The value for a change event. */
  Cell show(Envelope envelope, Row row, Operation operation, Scratch scratch) {
    return switch (this) {
      case TABLE_NAME -> scratch.show(Scalar.STRING, envelope.source().tableName(row));
      case OPERATION_NAME -> scratch.show(Scalar.STRING, operation.name());
      case TIME_STAMP -> envelope.source().time(row);
      case TXN_ID -> scratch.showAsText(envelope.source().transaction(row));
      case UNAVAILABLE_COLUMNS ->
          scratch.show(Scalar.STRING, envelope.changed(row).unavailableColumns(row));
    };
  }

  Scalar type() {
    return this == TIME_STAMP ? Scalar.INSTANT_MILLIS : Scalar.STRING;
  }
}
