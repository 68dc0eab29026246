package io.parquetry.connect.record;

import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.buffer.Vector;
import io.parquetry.connect.types.BadRecordException;
import io.parquetry.connect.types.Column;
import io.parquetry.connect.types.GroupType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Copies the columns of a group to those of the same names in another. The others stay null. */
final class FieldCopier implements Conversion {
  private final Pair[] pairs;

  /** The targets are the first columns of the group that is filled. */
  FieldCopier(GroupType source, List<Column> targets) {
    Map<String, Integer> positions = new HashMap<>();
    for (Column column : targets) {
      positions.put(column.name(), positions.size());
    }
    List<Pair> found = new ArrayList<>();
    for (int from = 0; from < source.columns().size(); from++) {
      Column column = source.columns().get(from);
      Integer to = positions.get(column.name());
      if (to != null) {
        found.add(
            new Pair(
                column.name(),
                from,
                to,
                Conversions.between(column.type(), targets.get(to).type())));
      }
    }
    pairs = found.toArray(Pair[]::new);
  }

  @Override
  public void copy(Vector from, int index, Vector to, int slot) {
    GroupVector target = (GroupVector) to;
    copyFields((GroupVector) from, index, target, target.open(slot));
  }

  /** Fills a slot of the target's children. */
  void copyFields(GroupVector from, int index, GroupVector to, int slot) {
    for (Pair pair : pairs) {
      pair.copy(from, from.child(pair.from()).index(index), to, slot);
    }
  }

  /** The same from a change event's image, leaving out what only stands in for a value. */
  void copyAvailable(Image image, Row row, GroupVector to, int slot) {
    GroupVector from = image.vectors(row);
    int index = image.index(row);
    for (int i = 0; index >= 0 && i < pairs.length; i++) {
      pairs[i].copy(from, image.valueIndex(from, index, pairs[i].from()), to, slot);
    }
  }

  private record Pair(String name, int from, int to, Conversion conversion) {
    void copy(GroupVector source, int value, GroupVector target, int slot) {
      if (value >= 0) {
        try {
          conversion.copy(source.child(from), value, target.child(to), slot);
        } catch (BadRecordException e) {
          throw e.in(name);
        }
      }
    }
  }
}
