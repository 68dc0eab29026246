package io.parquetry.connect.format.parquet;

/** Appends numbers of a few bits each, lowest bit first. */
final class BitPacker {
  private final ByteSink out;
  private long pending;
  private int pendingBits;

  BitPacker(ByteSink out) {
    this.out = out;
  }

  /** The bits that hold every number up to this one. */
  static int width(long max) {
    return Long.SIZE - Long.numberOfLeadingZeros(max);
  }

  /** Adds a number that has no bit set beyond the width, which is at most 64. */
  void add(long value, int width) {
    pending |= value << pendingBits;
    pendingBits += width;
    if (pendingBits >= Long.SIZE) {
      out.writeNumber(pending, Long.BYTES);
      pendingBits -= Long.SIZE;
      pending = pendingBits == 0 ? 0 : value >>> (width - pendingBits);
    }
  }

  /** Adds numbers, each held down to a ceiling whose width they take. */
  void addAll(int[] values, int from, int to, int ceiling) {
    int width = width(ceiling);
    byte[] bytes = out.reserve((long) (to - from) * width / 8 + Long.BYTES);
    int position = out.size();
    long word = pending;
    int bits = pendingBits;
    for (int i = from; i < to; i++) {
      long value = Math.min(values[i], ceiling);
      word |= value << bits;
      bits += width;
      if (bits >= Long.SIZE) {
        ByteSink.setLong(bytes, position, word);
        position += Long.BYTES;
        bits -= Long.SIZE;
        word = value >>> (width - bits);
      }
    }
    out.resize(position);
    pending = word;
    pendingBits = bits;
  }

  /** Writes what is pending, filling its last byte with zeros. */
  void finish() {
    out.writeNumber(pending, (pendingBits + 7) / 8);
    pending = 0;
    pendingBits = 0;
  }
}
