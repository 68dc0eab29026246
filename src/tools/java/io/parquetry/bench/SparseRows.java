package io.parquetry.bench;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Wide rows of numbers, flags and short text, nearly all null. */
final class SparseRows {
  private static final int COLUMNS = 500;
  private static final double SHARE_SET = 0.05;
  private static final List<Schema> TYPES =
      List.of(
          Schema.OPTIONAL_INT64_SCHEMA,
          Schema.OPTIONAL_STRING_SCHEMA,
          Schema.OPTIONAL_FLOAT64_SCHEMA,
          Schema.OPTIONAL_INT32_SCHEMA,
          Schema.OPTIONAL_BOOLEAN_SCHEMA);

  private SparseRows() {}

  static Stream<Struct> rows() {
    SchemaBuilder builder = SchemaBuilder.struct().name("Sparse");
    for (int i = 0; i < COLUMNS; i++) {
      builder.field("c" + i, TYPES.get(i % TYPES.size()));
    }
    Schema schema = builder.build();
    Random random = new Random(1);
    return Stream.generate(() -> row(schema, random));
  }

  private static Struct row(Schema schema, Random random) {
    Struct row = new Struct(schema);
    for (Field field : schema.fields()) {
      if (random.nextDouble() < SHARE_SET) {
        row.put(field, value(field.schema().type(), random));
      }
    }
    return row;
  }

  private static Object value(Schema.Type type, Random random) {
    return switch (type) {
      case INT64 -> (long) random.nextInt(1_000_000);
      case STRING -> "value-" + random.nextInt(200);
      case FLOAT64 -> random.nextInt(100_000) / 100.0;
      case INT32 -> random.nextInt(100);
      default -> random.nextBoolean();
    };
  }
}
