package io.parquetry.connect.input.avro;

import io.parquetry.connect.types.BadRecordException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A position in one message. Avro's own decoder copies each text out, and allocates what a length
 * field asks for; this one points into the message and trusts no length.
 */
final class AvroInput {
  private static final byte[] NO_BYTES = {};

  /** Values that take no bytes, beyond one for each byte: all that bounds a loop over them. */
  private static final int SPARE_EMPTY_VALUES = 100_000;

  private byte[] data = NO_BYTES;
  private int position;
  private long emptyValuesLeft;

  AvroInput over(byte[] message, int start) {
    data = message;
    position = start;
    emptyValuesLeft = (long) SPARE_EMPTY_VALUES + message.length;
    return this;
  }

  byte[] data() {
    return data;
  }

  int remaining() {
    return data.length - position;
  }

  /** Whether all that is left is one number. It reads nothing. */
  boolean holdsOnly(long number) {
    int start = position;
    boolean only = readLong() == number && remaining() == 0;
    position = start;
    return only;
  }

  long readLong() {
    byte[] bytes = data;
    int at = position;
    long bits = 0;
    for (int shift = 0; at < bytes.length; shift += 7) {
      byte next = bytes[at++];
      if (shift == 63 && (next & 0xFE) != 0) {
        throw malformed("a number has more than 64 bits");
      }
      bits |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        position = at;
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
    throw cutOff();
  }

  int readInt() {
    return readInt(Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  int readInt(int min, int max) {
    long value = readLong();
    if (value < min || value > max) {
      throw malformed("a number is too large for its type");
    }
    return (int) value;
  }

  /** The position of a union's branch or an enum's symbol. */
  int readChoice(int choices) {
    long choice = readLong();
    if (choice < 0 || choice >= choices) {
      throw malformed("there is no such branch of the union or symbol of the enum");
    }
    return (int) choice;
  }

  int readBoolean() {
    byte value = data[take(1)];
    if (value != 0 && value != 1) {
      throw malformed("a boolean is neither 0 nor 1");
    }
    return value;
  }

  int readFloatBits() {
    return ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN).getInt(take(Float.BYTES));
  }

  long readDoubleBits() {
    return ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN).getLong(take(Double.BYTES));
  }

  int readLength() {
    return readInt(0, Integer.MAX_VALUE);
  }

  /** The number of items in the next block of an array or map; 0 at its end. */
  long readBlock() {
    long count = readInt();
    if (count < 0) {
      readLength();
    }
    return Math.abs(count);
  }

  /** Passes over bytes, and returns where they start in {@link #data}. */
  int take(int length) {
    int start = position;
    if (length > data.length - start) {
      throw cutOff();
    }
    position = start + length;
    return start;
  }

  /** Counts a null, a record with no fields or a fixed of no size. */
  void countEmptyValue() {
    if (--emptyValuesLeft < 0) {
      throw malformed("there are more than " + SPARE_EMPTY_VALUES + " values that take no bytes");
    }
  }

  private static BadRecordException cutOff() {
    return malformed("the message ends too soon");
  }

  static BadRecordException malformed(String what) {
    return new BadRecordException(
        "the bytes are not Avro of the writer's schema: "
            + what
            + ". Check that the producer wrote them with that schema.");
  }
}
