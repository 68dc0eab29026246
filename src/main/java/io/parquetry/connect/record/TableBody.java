package io.parquetry.connect.record;

import io.parquetry.connect.types.Column;
import io.parquetry.connect.types.RowSchema;
import java.util.List;

/** {@code format.as=table}: the changed row's columns. */
final class TableBody {

  private TableBody() {}

  static Body of(RowSchema schema, Envelope envelope, OwnColumns own) {
    List<Column> table = own.stored(own.withoutPartitions(TableColumns.of(envelope)));
    FieldCopier after = new FieldCopier(envelope.after().type(), table);
    FieldCopier before = new FieldCopier(envelope.before().type(), table);
    RescuedValues rescued = new RescuedValues(schema.columns());
    return new Body(
        Body.UNNAMED,
        rescued.after(table),
        null,
        (record, row, file, slot) -> {
          Image image = envelope.changed(row);
          (image == envelope.after() ? after : before).copyAvailable(image, row, file, slot);
          rescued.copy(row, file, table.size(), slot);
        });
  }
}
