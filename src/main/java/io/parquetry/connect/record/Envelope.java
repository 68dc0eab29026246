package io.parquetry.connect.record;

import io.parquetry.connect.buffer.BytesVector;
import io.parquetry.connect.types.GroupType;
import io.parquetry.connect.types.RowSchema;
import io.parquetry.connect.types.Scalar;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the parts of a Debezium change event lie in rows of one schema. An inferred schema may lack
 * any part and may serve other messages too, so each row is checked, not the schema.
 */
final class Envelope {
  private final GroupType columns;
  private final int op;
  private final Image before;
  private final Image after;
  private final SourceBlock source;

  Envelope(RowSchema schema) {
    columns = schema.columns();
    op = describes(schema) ? columns.indexOf("op") : -1;
    before = new Image(columns, "before");
    after = new Image(columns, "after");
    source = new SourceBlock(columns);
  }

  /** Whether rows of a schema can be change events. */
  static boolean describes(RowSchema schema) {
    GroupType columns = schema.columns();
    return Descent.of(columns, List.of("op")).type() == Scalar.STRING
        && Stream.of("before", "after", "source")
            .anyMatch(name -> Descent.of(columns, List.of(name)).type() instanceof GroupType);
  }

  Image before() {
    return before;
  }

  Image after() {
    return after;
  }

  SourceBlock source() {
    return source;
  }

  /**
   * The operation of a row that is not a tombstone.
   *
   * @throws BadRecordException if the row is not a change event
   */
  Operation operation(Row row) {
    Operation operation = null;
    if (op >= 0) {
      BytesVector codes = (BytesVector) row.vectors().child(op);
      int index = codes.index(row.index());
      if (index >= 0 && codes.length(index) == 1) {
        operation = Operation.of(codes.data()[codes.start(index)]);
      }
    }
    if (operation == null
        || ((operation == Operation.INSERT || operation == Operation.UPDATE)
            && after.index(row) < 0)) {
      throw OtherMessages.refuse(columns, row);
    }
    return operation;
  }

  /** The image that holds the changed row. For a truncate or a tombstone, it is null there. */
  Image changed(Row row) {
    return !row.isTombstone() && operation(row) == Operation.DELETE ? before : after;
  }
}
