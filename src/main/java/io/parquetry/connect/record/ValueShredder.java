package io.parquetry.connect.record;

import io.parquetry.connect.buffer.Bytes;
import io.parquetry.connect.buffer.BytesVector;
import io.parquetry.connect.buffer.Decimals;
import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.buffer.IntVector;
import io.parquetry.connect.buffer.ListVector;
import io.parquetry.connect.buffer.LongVector;
import io.parquetry.connect.buffer.Vector;
import io.parquetry.connect.types.BadRecordException;
import io.parquetry.connect.types.Column;
import io.parquetry.connect.types.ColumnType;
import io.parquetry.connect.types.DecimalType;
import io.parquetry.connect.types.GroupType;
import io.parquetry.connect.types.ListType;
import io.parquetry.connect.types.MapType;
import io.parquetry.connect.types.Scalar;
import io.parquetry.connect.types.ValueJson;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Puts Connect values of one schema into vectors. A schema is walked once, into a tree of small
 * writers.
 */
public final class ValueShredder {
  private static final long DAY_MILLIS = 86_400_000L;

  private final Writer writer;
  private final boolean optional;

  private ValueShredder(Writer writer, boolean optional) {
    this.writer = writer;
    this.optional = optional;
  }

  /** Compiles a schema, given the column that {@link ArrivalTypes} makes of it. */
  public static ValueShredder of(Schema schema, Column column) {
    return new ValueShredder(writer(schema, column.type()), column.optional());
  }

  /**
   * Fills a slot, unless the value is null. The caller truncates the vector if this throws.
   *
   * @throws BadRecordException if the value does not match its schema or cannot be held exactly
   */
  public void write(Vector vector, int slot, @Nullable Object value) {
    if (value != null) {
      try {
        writer.write(vector, slot, value);
      } catch (ClassCastException e) {
        throw new BadRecordException(
            "a "
                + value.getClass().getName()
                + " is not what its schema declares. Correct the converter or transform that made it.");
      }
    } else if (!optional) {
      throw new BadRecordException(
          "it is null, but may not be. Make it optional in the producer's schema; a map's key can never be null.");
    }
  }

  private static Writer writer(Schema schema, ColumnType type) {
    if (type instanceof GroupType group) {
      return new StructWriter(schema, group);
    } else if (type instanceof ListType list) {
      return list(of(schema.valueSchema(), list.element()));
    } else if (type instanceof MapType map) {
      return map(of(schema.keySchema(), map.key()), of(schema.valueSchema(), map.value()));
    } else if (type instanceof DecimalType || type == Scalar.DECIMAL_TEXT) {
      return schema.type() == Schema.Type.STRUCT
          ? ValueShredder::variableScaleDecimal
          : (vector, slot, value) -> Decimals.set(type, vector, slot, (BigDecimal) value);
    }
    boolean takesDate = String.valueOf(schema.name()).startsWith("org.apache.kafka.connect.data.");
    if (takesDate && type == Scalar.DATE) {
      return (vector, slot, value) -> ((IntVector) vector).set(slot, days((java.util.Date) value));
    } else if (takesDate && type == Scalar.TIME_MILLIS) {
      return (vector, slot, value) ->
          ((IntVector) vector).set(slot, timeOfDay((java.util.Date) value));
    } else if (takesDate && type == Scalar.INSTANT_MILLIS) {
      return (vector, slot, value) ->
          ((LongVector) vector).set(slot, ((java.util.Date) value).getTime());
    }
    return underlying(schema);
  }

  private static Writer underlying(Schema schema) {
    return switch (schema.type()) {
      case BOOLEAN ->
          (vector, slot, value) -> ((IntVector) vector).set(slot, (Boolean) value ? 1 : 0);
      case INT8 -> (vector, slot, value) -> ((IntVector) vector).set(slot, (Byte) value);
      case INT16 -> (vector, slot, value) -> ((IntVector) vector).set(slot, (Short) value);
      case INT32 -> (vector, slot, value) -> ((IntVector) vector).set(slot, (Integer) value);
      case INT64 -> (vector, slot, value) -> ((LongVector) vector).set(slot, (Long) value);
      case FLOAT32 ->
          (vector, slot, value) ->
              ((IntVector) vector).set(slot, Float.floatToRawIntBits((Float) value));
      case FLOAT64 ->
          (vector, slot, value) ->
              ((LongVector) vector).set(slot, Double.doubleToRawLongBits((Double) value));
      case STRING -> (vector, slot, value) -> ((BytesVector) vector).set(slot, (String) value);
      case BYTES -> (vector, slot, value) -> ((BytesVector) vector).set(slot, Bytes.of(value));
      // Only where a schema recurs does a nested value have a scalar column.
      case STRUCT, ARRAY, MAP ->
          (vector, slot, value) -> ((BytesVector) vector).set(slot, ValueJson.write(schema, value));
    };
  }

  private static Writer list(ValueShredder element) {
    return (vector, slot, value) -> {
      ListVector lists = (ListVector) vector;
      int next = lists.open(slot);
      for (Object item : (List<?>) value) {
        element.write(lists.elements(), next++, item);
      }
      lists.close(next);
    };
  }

  private static Writer map(ValueShredder keys, ValueShredder values) {
    return (vector, slot, value) -> {
      ListVector maps = (ListVector) vector;
      GroupVector entries = (GroupVector) maps.elements();
      int next = maps.open(slot);
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        int row = entries.open(next++);
        keys.write(entries.child(0), row, entry.getKey());
        values.write(entries.child(1), row, entry.getValue());
      }
      maps.close(next);
    };
  }

  private static void variableScaleDecimal(Vector vector, int slot, Object value) {
    Struct struct = (Struct) value;
    Object scale =
        struct.schema().field("scale") == null ? null : struct.getWithoutDefault("scale");
    Object digits =
        struct.schema().field("value") == null ? null : struct.getWithoutDefault("value");
    if (scale == null || digits == null) {
      throw new BadRecordException("the VariableScaleDecimal lacks its scale or its value.");
    }
    byte[] unscaled = Bytes.of(digits);
    Decimals.set(Scalar.DECIMAL_TEXT, vector, slot, unscaled, 0, unscaled.length, (Integer) scale);
  }

  private static int days(java.util.Date date) {
    long days = date.getTime() / DAY_MILLIS;
    if (days * DAY_MILLIS != date.getTime() || days != (int) days) {
      throw new BadRecordException(
          "the Date has a time of day or is out of range. Send midnight UTC, or declare a Timestamp.");
    }
    return (int) days;
  }

  private static int timeOfDay(java.util.Date time) {
    if (time.getTime() < 0 || time.getTime() > DAY_MILLIS) {
      throw new BadRecordException("the Time is not within one day. Declare a Timestamp.");
    }
    return (int) time.getTime();
  }

  /** Writes a value that is not null. */
  @FunctionalInterface
  interface Writer {
    void write(Vector vector, int slot, Object value);
  }
}
