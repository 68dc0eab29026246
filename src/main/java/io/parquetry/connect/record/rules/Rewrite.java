package io.parquetry.connect.record.rules;

import io.parquetry.connect.buffer.ListVector;
import io.parquetry.connect.buffer.Vector;

/** Makes a value of the rules' type from one that is not null. It may leave the slot null. */
@FunctionalInterface
interface Rewrite {
  Rewrite COPY = (from, index, to, slot) -> to.copy(slot, from, index);

  void write(Vector from, int index, Vector to, int slot);

  /** Applies this to each element of a list. */
  default Rewrite forElements() {
    return (from, index, to, slot) -> {
      ListVector source = (ListVector) from;
      ListVector target = (ListVector) to;
      int first = target.open(slot);
      for (int i = 0; i < source.length(index); i++) {
        int element = source.elements().index(source.start(index) + i);
        if (element >= 0) {
          write(source.elements(), element, target.elements(), first + i);
        }
      }
      target.close(first + source.length(index));
    };
  }
}
