package io.parquetry.connect.source.read;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.values.ValuesReader;

/** Reads plainly stored numbers a word at a time, where parquet-java goes through a stream. */
final class PlainNumbers extends ValuesReader {
  private final ByteBuffer bytes;
  private final int size;

  /** Takes the number of bytes of each value. */
  PlainNumbers(ByteBuffer values, int size) {
    this.bytes = values.slice().order(ByteOrder.LITTLE_ENDIAN);
    this.size = size;
  }

  @Override
  public int readInteger() {
    return bytes.getInt();
  }

  @Override
  public long readLong() {
    return bytes.getLong();
  }

  @Override
  public float readFloat() {
    return bytes.getFloat();
  }

  @Override
  public double readDouble() {
    return bytes.getDouble();
  }

  @Override
  public void skip() {
    bytes.position(bytes.position() + size);
  }
}
