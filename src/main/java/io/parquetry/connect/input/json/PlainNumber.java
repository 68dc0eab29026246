package io.parquetry.connect.input.json;

import java.nio.charset.StandardCharsets;
import java.util.stream.LongStream;

/**
 * Reads the numbers that need no more than a long and one division: digits, perhaps with a point.
 */
final class PlainNumber {
  private static final int WHOLE_DIGITS = 18;

  /**
   * These many digits and their power of ten are exact doubles, so their quotient rounds correctly.
   */
  private static final int EXACT_DIGITS = 15;

  private static final double[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(EXACT_DIGITS).asDoubleStream().toArray();

  private int start;
  private int end = -1;
  private long digits;
  private int scale;

  /**
   * Reads from a digit on. Returns false for any other kind of number, a malformed one included.
   */
  boolean read(byte[] bytes, int from, int limit) {
    long value = 0;
    int point = -1;
    int at = from;
    for (; at < limit; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
      } else if (bytes[at] == '.' && point < 0) {
        point = at;
      } else {
        break;
      }
    }
    boolean fits =
        point < 0 ? at - from <= WHOLE_DIGITS : (at - from <= EXACT_DIGITS + 1 && at > point + 1);
    boolean leadingZero = bytes[from] == '0' && (point < 0 ? at : point) > from + 1;
    if (!fits || leadingZero || at == limit || bytes[at] == 'e' || bytes[at] == 'E') {
      return false;
    }
    start = from;
    end = at;
    digits = value;
    scale = point < 0 ? 0 : at - point - 1;
    return true;
  }

  void forget() {
    end = -1;
  }

  /** The position after the number that was read last, or -1. */
  int end() {
    return end;
  }

  boolean isWhole() {
    return scale == 0;
  }

  long longValue() {
    return digits;
  }

  double doubleValue() {
    return digits / POWERS[scale];
  }

  String text(byte[] bytes) {
    return new String(bytes, start, end - start, StandardCharsets.ISO_8859_1);
  }
}
