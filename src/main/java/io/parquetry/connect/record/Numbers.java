package io.parquetry.connect.record;

import io.parquetry.connect.buffer.IntVector;
import io.parquetry.connect.buffer.LongVector;
import io.parquetry.connect.buffer.Vector;

/** Reads numbers from vectors of either width. */
public final class Numbers {

  private Numbers() {}

  public static long whole(Vector vector, int index) {
    return vector instanceof IntVector ints ? ints.get(index) : ((LongVector) vector).get(index);
  }

  /** The value of a FLOAT or DOUBLE column. */
  public static double floating(Vector vector, int index) {
    return vector instanceof IntVector ints
        ? Float.intBitsToFloat(ints.get(index))
        : Double.longBitsToDouble(((LongVector) vector).get(index));
  }
}
