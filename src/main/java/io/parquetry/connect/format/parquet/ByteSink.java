package io.parquetry.connect.format.parquet;

import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes, with Parquet's little-endian and variable-length numbers. */
final class ByteSink extends OutputStream {
  /** There are always this many bytes past the end, so that a word can be read at any position. */
  private static final int SLACK = Long.BYTES;

  private static final byte[] EMPTY = new byte[SLACK];
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = EMPTY;
  private int size;

  static long getLong(byte[] bytes, int position) {
    return (long) LONGS.get(bytes, position);
  }

  static void setInt(byte[] bytes, int position, int value) {
    INTS.set(bytes, position, value);
  }

  static void setLong(byte[] bytes, int position, long value) {
    LONGS.set(bytes, position, value);
  }

  /** Makes room for more bytes, and returns the array. {@link #resize} makes them count. */
  byte[] reserve(long more) {
    long needed = size + more + SLACK;
    if (needed > bytes.length) {
      long roomy = Math.min(bytes.length * 3L / 2 + 16, Integer.MAX_VALUE - 16);
      bytes = Arrays.copyOf(bytes, Math.toIntExact(Math.max(needed, roomy)));
    }
    return bytes;
  }

  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  void resize(int newSize) {
    size = newSize;
  }

  ByteSink clear() {
    size = 0;
    return this;
  }

  @Override
  public void write(int value) {
    reserve(1)[size++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int from, int length) {
    System.arraycopy(source, from, reserve(length), size, length);
    size += length;
  }

  /** Writes the low bytes of a number. */
  void writeNumber(long value, int length) {
    setLong(reserve(length), size, value);
    size += length;
  }

  void writeVarint(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      write((int) rest | 0x80);
    }
    write((int) rest);
  }

  void writeZigzag(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  /** Writes zeros up to a size. */
  void padTo(int newSize) {
    Arrays.fill(reserve(newSize - size), size, newSize, (byte) 0);
    size = newSize;
  }
}
