package io.parquetry.connect.testing;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/**
 * Brings Connect values and those of {@link DuckDb} and {@link ParquetJava} to one comparable form.
 */
public final class PlainValues {
  private PlainValues() {}

  /** What a reader should find for a Connect value that was stored with the precise mapping. */
  public static Object expected(Schema schema, Object value) {
    if (value instanceof Struct struct) {
      Map<Object, Object> fields = new LinkedHashMap<>();
      schema
          .fields()
          .forEach(
              field ->
                  fields.put(
                      field.name(),
                      expected(field.schema(), struct.getWithoutDefault(field.name()))));
      return fields;
    } else if (value instanceof List<?> list) {
      return list.stream().map(element -> expected(schema.valueSchema(), element)).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach(
          (key, entry) ->
              entries.put(
                  expected(schema.keySchema(), key), expected(schema.valueSchema(), entry)));
      return entries;
    } else if (value instanceof Date date) {
      return switch (schema.name()) {
        case org.apache.kafka.connect.data.Date.LOGICAL_NAME ->
            LocalDate.ofInstant(date.toInstant(), ZoneOffset.UTC);
        case org.apache.kafka.connect.data.Time.LOGICAL_NAME ->
            LocalTime.ofInstant(date.toInstant(), ZoneOffset.UTC);
        default -> date.toInstant();
      };
    }
    return comparable(value);
  }

  /** A reader's value, with byte arrays replaced by something that equals its like. */
  public static Object comparable(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(PlainValues::comparable).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      map.forEach((key, entry) -> copy.put(comparable(key), comparable(entry)));
      return copy;
    }
    return value instanceof byte[] bytes ? new Bytes(HexFormat.of().formatHex(bytes)) : value;
  }

  private record Bytes(String hex) {}
}
