package io.parquetry.connect.input;

import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.record.ValueShredder;
import io.parquetry.connect.types.ArrivalTypes;
import io.parquetry.connect.types.Column;
import io.parquetry.connect.types.RowSchema;
import io.parquetry.connect.types.SchemaJson;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;

/** Reads values that come from their converter with a Connect schema. */
public final class StructReader implements RecordReader {
  private static final int MAX_PLANS = 1024;

  // Schema.equals and hashCode are deep, and never return on a schema that contains itself.
  private final IdentityHashMap<Schema, Plan> byIdentity = new IdentityHashMap<>();
  private final Map<String, Plan> byText = new HashMap<>();

  @Override
  public void read(SinkRecord record, RowTarget target) {
    Plan plan = byIdentity.get(record.valueSchema());
    if (plan == null) {
      plan = compile(record.valueSchema());
    }
    GroupVector rows = target.begin(plan.schema());
    if (plan.wrapped()) {
      plan.shredder().write(rows.child(0), rows.append(), record.value());
    } else {
      plan.shredder().write(rows, rows.end(), record.value());
    }
  }

  private Plan compile(Schema schema) {
    if (byIdentity.size() >= MAX_PLANS) {
      byIdentity.clear();
    }
    if (byText.size() >= MAX_PLANS) {
      byText.clear();
    }
    Column column = ArrivalTypes.column(RowSchema.VALUE, schema);
    Plan plan =
        byText.computeIfAbsent(
            SchemaJson.write(schema),
            text -> {
              RowSchema rows = RowSchema.of(schema);
              return new Plan(rows, rows.isWrapped(), ValueShredder.of(schema, column));
            });
    byIdentity.put(schema, plan);
    return plan;
  }

  private record Plan(RowSchema schema, boolean wrapped, ValueShredder shredder) {}
}
