package io.parquetry.connect.input.avro;

import io.parquetry.connect.buffer.BytesVector;
import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.buffer.ListVector;
import io.parquetry.connect.buffer.Vector;
import io.parquetry.connect.types.BadRecordException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Decodes a map. A key that comes twice is refused, as it would make a file unreadable. */
final class MapDecoder implements Decoder {
  private static final int FEW_KEYS = 16;

  private final Decoder values;

  MapDecoder(Decoder values) {
    this.values = values;
  }

  @Override
  public void decode(AvroInput in, Vector vector, int slot) {
    ListVector maps = (ListVector) vector;
    GroupVector entries = (GroupVector) maps.elements();
    BytesVector keys = (BytesVector) entries.child(0);
    int firstKey = keys.count();
    int next = maps.open(slot);
    for (long left = in.readBlock(); left > 0; left = left == 1 ? in.readBlock() : left - 1) {
      int row = entries.open(next++);
      Decoders.text(in, keys, row);
      values.decode(in, entries.child(1), row);
    }
    maps.close(next);
    if (repeats(keys, firstKey)) {
      throw repeatedKey();
    }
  }

  static BadRecordException repeatedKey() {
    return new BadRecordException(
        "the map holds a key twice, which Parquet cannot store. Have the producer send each key once.");
  }

  private static boolean repeats(BytesVector keys, int first) {
    int end = keys.count();
    if (end - first > FEW_KEYS) {
      return IntStream.range(first, end).mapToObj(keys::text).distinct().count() < end - first;
    }
    byte[] data = keys.data();
    int[] at = keys.offsets();
    for (int a = first + 1; a < end; a++) {
      for (int b = first; b < a; b++) {
        if (Arrays.equals(data, at[a], at[a + 1], data, at[b], at[b + 1])) {
          return true;
        }
      }
    }
    return false;
  }
}
