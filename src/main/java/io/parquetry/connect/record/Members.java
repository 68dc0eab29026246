package io.parquetry.connect.record;

import io.parquetry.connect.types.ColumnType;
import io.parquetry.connect.types.Scalar;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Picks the members of records, and tells their types. */
final class Members {
  private final Member[] members;
  private final Picker[] pickers;
  private final boolean[] typeVaries;
  private final boolean takesKey;
  private final Map<String, MemberTypes> latestByTopic = new HashMap<>();
  private final @Nullable ColumnType[] found;

  Members(ShapeSettings settings) {
    members = settings.allMembers().toArray(Member[]::new);
    pickers =
        Stream.of(members)
            .map(member -> Pickers.of(member.selector(), settings))
            .toArray(Picker[]::new);
    typeVaries = new boolean[members.length];
    for (int i = 0; i < members.length; i++) {
      Selector selector = members[i].selector();
      typeVaries[i] =
          switch (selector.kind()) {
            case VALUE, KEY, HEADER, HEADERS -> true;
            case METADATA -> Metadata.named(selector.path().get(0)).isEmpty();
            case TOPIC, PARTITION, OFFSET, TIMESTAMP, SCHEMA_NAME -> false;
          };
    }
    takesKey = Stream.of(members).anyMatch(Member::takesKey);
    found = new ColumnType[members.length];
  }

  int count() {
    return members.length;
  }

  Member member(int position) {
    return members[position];
  }

  Cell pick(int position, SinkRecord record, Row row) {
    return pickers[position].pick(record, row);
  }

  /** The types for a record: the same instance as for its topic's last, unless one has changed. */
  MemberTypes typesOf(SinkRecord record, Row row) {
    MemberTypes latest = latestByTopic.get(record.topic());
    Schema keySchema = takesKey ? record.keySchema() : null;
    if (latest != null && keySchema == null && record.key() == null) {
      keySchema = latest.keySchema();
    }
    boolean same = latest != null && keySchema == latest.keySchema();
    for (int i = 0; i < members.length; i++) {
      found[i] = latest == null || typeVaries[i] ? typeOf(i, record, row, latest) : latest.type(i);
      same = same && latest != null && Objects.equals(found[i], latest.type(i));
    }
    return same && latest != null
        ? latest
        : Bounded.put(latestByTopic, record.topic(), new MemberTypes(found.clone(), keySchema));
  }

  /**
   * A null key tells no type, and takes the one that the topic's keys had, so as to start no file.
   * Before any, text is the likeliest; but never for change events, whose keys are structs.
   */
  private @Nullable ColumnType typeOf(
      int position, SinkRecord record, Row row, @Nullable MemberTypes latest) {
    ColumnType type = pick(position, record, row).type();
    if (type != null || members[position].selector().kind() != Selector.Kind.KEY) {
      return type;
    } else if (latest != null) {
      return latest.type(position);
    }
    return Envelope.describes(row.schema()) ? null : Scalar.STRING;
  }
}
