package io.parquetry.connect.source.read;

import io.parquetry.connect.types.BadRecordException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Puts the Connect values of one field together from its leaf columns. */
abstract class Assembler {
  final Schema schema;
  final List<ColumnCursor> leaves;

  /** The definition level from which the field is not null; 0 if it never is. */
  private final int definedAt;

  private final @Nullable ColumnCursor guide;

  private Assembler(Schema schema, int definedAt, List<ColumnCursor> leaves) {
    this.schema = schema;
    this.definedAt = definedAt;
    this.leaves = leaves;
    guide = definedAt == 0 ? null : leaves.get(0);
  }

  /**
   * Takes the field's next value.
   *
   * @throws BadRecordException if it does not fit the schema. The leaves are then left in mid-row.
   */
  final @Nullable Object read() {
    Object value = readOrNull();
    if (value == null && !schema.isOptional()) {
      throw new BadRecordException("the value is null, but its schema is not optional.");
    }
    return value;
  }

  /** The same, but a null is taken whatever the schema says. */
  final @Nullable Object readOrNull() {
    if (guide != null && guide.definition() < definedAt) {
      skipEntry();
      return null;
    }
    return present();
  }

  abstract @Nullable Object present();

  /** A null or an empty list has one entry in every leaf below it. */
  final void skipEntry() {
    for (int i = 0; i < leaves.size(); i++) {
      leaves.get(i).skip();
    }
  }

  private static List<ColumnCursor> leavesOf(Stream<Assembler> parts) {
    return parts.flatMap(part -> part.leaves.stream()).toList();
  }

  static final class OfLeaf extends Assembler {
    private final ColumnCursor cursor;

    OfLeaf(Schema schema, int definedAt, ColumnCursor cursor) {
      super(schema, definedAt, List.of(cursor));
      this.cursor = cursor;
    }

    @Override
    Object present() {
      return cursor.take();
    }
  }

  /** A value that no column holds: one from a directory's name, or a default. */
  static final class OfConstant extends Assembler {
    private final Supplier<@Nullable Object> source;
    private @Nullable Object value;

    OfConstant(Schema schema, Supplier<@Nullable Object> source) {
      super(schema, 0, List.of());
      this.source = source;
    }

    @Override
    @Nullable Object present() {
      if (value == null) {
        value = source.get();
      }
      return value;
    }
  }

  static final class OfStruct extends Assembler {
    private final Field[] fields;
    private final Assembler[] parts;

    /** Parts past the schema's fields are read only to learn whether the struct is null. */
    OfStruct(Schema schema, int definedAt, List<Assembler> parts) {
      super(schema, definedAt, leavesOf(parts.stream()));
      this.fields = schema.fields().toArray(Field[]::new);
      this.parts = parts.toArray(Assembler[]::new);
    }

    @Override
    Object present() {
      Struct struct = new Struct(schema);
      for (int i = 0; i < fields.length; i++) {
        try {
          Object value = parts[i].read();
          if (value != null) {
            struct.put(fields[i], value);
          }
        } catch (BadRecordException e) {
          throw e.in(fields[i].name());
        }
      }
      for (int i = fields.length; i < parts.length; i++) {
        parts[i].read();
      }
      return struct;
    }
  }

  static final class OfList extends Assembler {
    private final Place entries;
    private final Assembler element;

    OfList(Schema schema, int definedAt, Place entries, Assembler element) {
      super(schema, definedAt, element.leaves);
      this.entries = entries;
      this.element = element;
    }

    @Override
    Object present() {
      List<@Nullable Object> list = new ArrayList<>();
      ColumnCursor first = leaves.get(0);
      if (first.definition() < entries.definition()) {
        skipEntry();
        return list;
      }
      do {
        list.add(element.read());
        checkLength(list.size());
      } while (first.repetition() == entries.repetition());
      return list;
    }
  }

  static final class OfMap extends Assembler {
    private final Place entries;
    private final Assembler key;
    private final Assembler value;

    OfMap(Schema schema, int definedAt, Place entries, Assembler key, Assembler value) {
      super(schema, definedAt, leavesOf(Stream.of(key, value)));
      this.entries = entries;
      this.key = key;
      this.value = value;
    }

    @Override
    Object present() {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      ColumnCursor first = leaves.get(0);
      if (first.definition() < entries.definition()) {
        skipEntry();
        return map;
      }
      do {
        map.put(key.read(), value.read());
        checkLength(map.size());
      } while (first.repetition() == entries.repetition());
      return map;
    }
  }

  /** A few stored bytes can spell a list that no heap, and no Kafka message, would hold. */
  private static final int MAX_LENGTH = 4_000_000;

  private static void checkLength(int length) {
    if (length > MAX_LENGTH) {
      throw new BadRecordException(
          "it has more than " + MAX_LENGTH + " elements. Leave the column out with columns.");
    }
  }
}
