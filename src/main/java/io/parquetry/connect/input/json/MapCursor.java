package io.parquetry.connect.input.json;

import com.fasterxml.jackson.core.JsonToken;
import io.parquetry.connect.buffer.BytesVector;
import io.parquetry.connect.types.BadRecordException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.Date;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks the Maps, Lists and plain values of a record without a schema, as the JSON they stand for.
 */
final class MapCursor implements JsonCursor {
  private final int maxDepth;
  private final Iterator<?>[] open;
  private final boolean[] isObject;
  private int depth;
  private int deepest;
  private boolean started;
  private @Nullable Object root;
  private Map.@Nullable Entry<?, ?> entry;
  private @Nullable Object value;

  MapCursor(int maxDepth) {
    this.maxDepth = maxDepth;
    // One level more for an array of rows, and one to find the limit passed.
    this.open = new Iterator<?>[maxDepth + 2];
    this.isObject = new boolean[maxDepth + 2];
  }

  MapCursor over(Object message) {
    root = message;
    rewind();
    return this;
  }

  @Override
  public void rewind() {
    depth = 0;
    deepest = maxDepth + 1;
    started = false;
    entry = null;
  }

  @Override
  public @Nullable JsonToken advance() {
    if (entry != null) {
      Object next = entry.getValue();
      entry = null;
      return enter(next);
    } else if (depth == 0) {
      boolean first = !started;
      started = true;
      return first ? enter(root) : null;
    }
    Iterator<?> members = open[depth - 1];
    if (!members.hasNext()) {
      return isObject[--depth] ? JsonToken.END_OBJECT : JsonToken.END_ARRAY;
    } else if (isObject[depth - 1]) {
      entry = (Map.Entry<?, ?>) members.next();
      return JsonToken.FIELD_NAME;
    }
    return enter(members.next());
  }

  private JsonToken enter(@Nullable Object next) {
    value = next;
    if (next == null) {
      return JsonToken.VALUE_NULL;
    } else if (next instanceof String) {
      return JsonToken.VALUE_STRING;
    } else if (next instanceof Number) {
      return next instanceof Double || next instanceof Float || next instanceof BigDecimal
          ? JsonToken.VALUE_NUMBER_FLOAT
          : JsonToken.VALUE_NUMBER_INT;
    } else if (next instanceof Boolean flag) {
      return flag ? JsonToken.VALUE_TRUE : JsonToken.VALUE_FALSE;
    } else if (next instanceof Map<?, ?> map) {
      push(map.entrySet().iterator(), true);
      return JsonToken.START_OBJECT;
    } else if (next instanceof Collection<?> list) {
      push(list.iterator(), false);
      return JsonToken.START_ARRAY;
    }
    value = asText(next);
    return JsonToken.VALUE_STRING;
  }

  /** Transforms put these into Maps, although JSON has no such types. */
  private static String asText(Object value) {
    if (value instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime()).toString();
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    throw new BadRecordException(
        "the record has no schema, and holds a "
            + value.getClass().getName()
            + ", which JSON has no type for. Check the converter and the transforms.");
  }

  private void push(Iterator<?> members, boolean object) {
    if (depth >= deepest) {
      throw JsonCursor.tooDeep(maxDepth);
    }
    open[depth] = members;
    isObject[depth++] = object;
  }

  @Override
  public @Nullable JsonToken nextValueOf(FieldName expected) {
    advance();
    return entry != null && expected.text().equals(entry.getKey()) ? advance() : null;
  }

  @Override
  public @Nullable String name() {
    if (entry != null && entry.getKey() == null) {
      throw new BadRecordException("a map has a null key, which no column can be named after.");
    }
    return entry == null ? null : String.valueOf(entry.getKey());
  }

  @Override
  public void startRow() {
    deepest = depth - 1 + maxDepth;
  }

  @Override
  public boolean isLong() {
    return !(value instanceof BigInteger big) || big.bitLength() < Long.SIZE;
  }

  @Override
  public long longValue() {
    return ((Number) Objects.requireNonNull(value)).longValue();
  }

  @Override
  public double doubleValue() {
    return ((Number) Objects.requireNonNull(value)).doubleValue();
  }

  @Override
  public String text() {
    return String.valueOf(value);
  }

  @Override
  public void copyText(BytesVector vector, int slot) {
    vector.set(slot, (String) Objects.requireNonNull(value));
  }
}
