package io.parquetry.connect.input.json;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.buffer.Utf8;
import io.parquetry.connect.buffer.Vector;
import io.parquetry.connect.types.BadRecordException;
import io.parquetry.connect.types.Column;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object into a group. Producers keep their fields in one order, so each field remembers
 * which came next the last time, and the parser only compares that name with the input.
 */
final class ObjectReader implements ValueReader {
  private static final SerializedString NO_NAME = new SerializedString("");

  private final Map<String, Member> members = new LinkedHashMap<>();
  private final ValueReader notAnObject;
  private final Extras extras;
  private final int required;
  private final Member start;

  /** Takes a reader for each of the group's first columns. */
  ObjectReader(
      List<Column> columns, List<ValueReader> readers, ValueReader notAnObject, Extras extras) {
    this.notAnObject = notAnObject;
    this.extras = extras;
    this.required = (int) columns.stream().filter(column -> !column.optional()).count();
    this.start = new Member(NO_NAME, -1, false, notAnObject);
    Member previous = start;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      // Refuses a name that a file cannot hold, before Jackson trips over it.
      Utf8.encode(column.name());
      previous.next =
          new Member(new SerializedString(column.name()), i, !column.optional(), readers.get(i));
      previous = previous.next;
      members.put(column.name(), previous);
    }
  }

  @Override
  public void read(JsonCursor in, JsonToken token, Vector vector, int slot) throws IOException {
    if (token != JsonToken.START_OBJECT) {
      notAnObject.read(in, token, vector, slot);
      return;
    }
    GroupVector group = (GroupVector) vector;
    int row = group.open(slot);
    int filled = 0;
    Member previous = start;
    while (true) {
      Member member = previous.next;
      if (!in.nextIs(member == null ? NO_NAME : member.name) || member == null) {
        String name = in.name();
        if (name == null) {
          break;
        }
        member = members.get(name);
        if (member == null) {
          extra(name, false, in);
          continue;
        }
        previous.next = member;
      }
      previous = member;
      Vector child = group.child(member.position);
      if (child.end() > row) {
        extra(member.name.getValue(), true, in);
      } else if (member.read(in, child, row) && member.required) {
        filled++;
      }
    }
    if (filled < required) {
      throw missing(group, row);
    }
  }

  private void extra(String name, boolean repeated, JsonCursor in) throws IOException {
    extras.take(name, repeated, in, in.next());
  }

  private BadRecordException missing(GroupVector group, int row) {
    Member absent =
        members.values().stream()
            .filter(member -> member.required && group.child(member.position).end() <= row)
            .findFirst()
            .orElseThrow();
    return ValueReader.missing().in(absent.name.getValue());
  }

  /** Deals with a field that has no column, or whose column this object has filled already. */
  @FunctionalInterface
  interface Extras {
    void take(String name, boolean repeated, JsonCursor in, JsonToken token) throws IOException;
  }

  private static final class Member {
    final SerializedString name;
    final int position;
    final boolean required;
    final ValueReader reader;
    @Nullable Member next;

    Member(SerializedString name, int position, boolean required, ValueReader reader) {
      this.name = name;
      this.position = position;
      this.required = required;
      this.reader = reader;
    }

    /** Reads the value after the name, and tells whether there was one. */
    boolean read(JsonCursor in, Vector vector, int row) throws IOException {
      JsonToken token = in.next();
      if (token == JsonToken.VALUE_NULL) {
        return false;
      }
      try {
        reader.read(in, token, vector, row);
        return true;
      } catch (BadRecordException e) {
        throw e.in(name.getValue());
      }
    }
  }
}
