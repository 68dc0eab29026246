package io.parquetry.bench;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/** Structs as a producer with an Avro converter sends them. Avro's own writer makes the bytes. */
public final class AvroRecords {
  private final Schema connect;
  private final org.apache.avro.Schema avro;
  private int records;

  public AvroRecords(Schema connect) {
    this.connect = connect;
    this.avro = translate(connect);
  }

  public org.apache.avro.Schema schema() {
    return avro;
  }

  /** The value in Avro's generic classes. */
  public Object datum(Object value) {
    return datum(connect, avro, value);
  }

  public byte[] bytes(Object value) {
    return encode(avro, datum(value));
  }

  public static byte[] encode(org.apache.avro.Schema schema, Object datum) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
    try {
      new GenericDatumWriter<>(schema).write(datum, encoder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** A message in Confluent's wire format. */
  public static byte[] framed(int id, byte[] payload) {
    return ByteBuffer.allocate(5 + payload.length).put((byte) 0).putInt(id).put(payload).array();
  }

  private org.apache.avro.Schema translate(Schema schema) {
    org.apache.avro.Schema type = withLogicalType(schema, underlying(schema));
    if (schema.name() != null) {
      type.addProp("connect.name", schema.name());
    }
    if (schema.parameters() != null) {
      type.addProp("connect.parameters", schema.parameters());
    }
    if (schema.type() == Schema.Type.INT8 || schema.type() == Schema.Type.INT16) {
      type.addProp("connect.type", schema.type().getName());
    }
    return schema.isOptional() ? org.apache.avro.Schema.createUnion(primitive("null"), type) : type;
  }

  private org.apache.avro.Schema underlying(Schema schema) {
    return switch (schema.type()) {
      case INT8, INT16, INT32 -> primitive("int");
      case INT64 -> primitive("long");
      case FLOAT32 -> primitive("float");
      case FLOAT64 -> primitive("double");
      case BOOLEAN, STRING, BYTES -> primitive(schema.type().getName());
      case ARRAY -> org.apache.avro.Schema.createArray(translate(schema.valueSchema()));
      case STRUCT -> record(schema.fields());
      case MAP -> {
        if (schema.keySchema().type() == Schema.Type.STRING) {
          yield org.apache.avro.Schema.createMap(translate(schema.valueSchema()));
        }
        org.apache.avro.Schema entry =
            record(
                List.of(
                    new Field("key", 0, schema.keySchema()),
                    new Field("value", 1, schema.valueSchema())));
        entry.addProp("connect.internal.type", "MapEntry");
        yield org.apache.avro.Schema.createArray(entry);
      }
    };
  }

  private static org.apache.avro.Schema withLogicalType(
      Schema schema, org.apache.avro.Schema type) {
    return switch (String.valueOf(schema.name())) {
      case Date.LOGICAL_NAME -> LogicalTypes.date().addToSchema(type);
      case Time.LOGICAL_NAME -> LogicalTypes.timeMillis().addToSchema(type);
      case Timestamp.LOGICAL_NAME -> LogicalTypes.timestampMillis().addToSchema(type);
      case Decimal.LOGICAL_NAME ->
          LogicalTypes.decimal(
                  Integer.parseInt(
                      schema.parameters().getOrDefault("connect.decimal.precision", "64")),
                  Integer.parseInt(schema.parameters().get("scale")))
              .addToSchema(type);
      default -> type;
    };
  }

  private org.apache.avro.Schema record(List<Field> fields) {
    return org.apache.avro.Schema.createRecord(
        "Record" + records++,
        null,
        null,
        false,
        fields.stream()
            .map(field -> new org.apache.avro.Schema.Field(field.name(), translate(field.schema())))
            .toList());
  }

  private static org.apache.avro.Schema primitive(String name) {
    return org.apache.avro.Schema.create(
        org.apache.avro.Schema.Type.valueOf(name.toUpperCase(Locale.ROOT)));
  }

  private static Object datum(Schema schema, org.apache.avro.Schema union, Object value) {
    if (value == null) {
      return null;
    }
    org.apache.avro.Schema type = union.isUnion() ? union.getTypes().get(1) : union;
    return switch (schema.type()) {
      case INT8, INT16 -> ((Number) value).intValue();
      case INT32 ->
          !(value instanceof java.util.Date date)
              ? value
              : Date.LOGICAL_NAME.equals(schema.name())
                  ? Date.fromLogical(schema, date)
                  : Time.fromLogical(schema, date);
      case INT64 -> value instanceof java.util.Date date ? date.getTime() : value;
      case BYTES ->
          value instanceof BigDecimal number
              ? ByteBuffer.wrap(Decimal.fromLogical(schema, number))
              : value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
      case ARRAY ->
          ((List<?>) value)
              .stream()
                  .map(element -> datum(schema.valueSchema(), type.getElementType(), element))
                  .toList();
      case MAP -> map(schema, type, (Map<?, ?>) value);
      case STRUCT -> {
        GenericData.Record record = new GenericData.Record(type);
        for (Field field : schema.fields()) {
          record.put(
              field.index(),
              datum(
                  field.schema(),
                  type.getFields().get(field.index()).schema(),
                  ((Struct) value).getWithoutDefault(field.name())));
        }
        yield record;
      }
      default -> value;
    };
  }

  private static Object map(Schema schema, org.apache.avro.Schema type, Map<?, ?> map) {
    if (type.getType() == org.apache.avro.Schema.Type.MAP) {
      Map<Object, Object> datum = new LinkedHashMap<>();
      map.forEach(
          (key, value) -> datum.put(key, datum(schema.valueSchema(), type.getValueType(), value)));
      return datum;
    }
    List<GenericData.Record> entries = new ArrayList<>();
    map.forEach(
        (key, value) -> {
          GenericData.Record entry = new GenericData.Record(type.getElementType());
          entry.put(0, datum(schema.keySchema(), entry.getSchema().getField("key").schema(), key));
          entry.put(
              1, datum(schema.valueSchema(), entry.getSchema().getField("value").schema(), value));
          entries.add(entry);
        });
    return entries;
  }
}
