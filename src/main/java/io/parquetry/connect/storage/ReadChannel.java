package io.parquetry.connect.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** A read-only channel on a file of known length. */
public abstract class ReadChannel implements SeekableByteChannel {
  private static final int COPY_BYTES = 64 << 10;

  private final long size;
  private long position;
  private boolean open = true;

  protected ReadChannel(long size) {
    this.size = size;
  }

  /** Reads some of a range that lies inside the file; -1 if the file has become shorter. */
  protected abstract int readAt(long position, byte[] target, int offset, int length)
      throws IOException;

  protected abstract void release() throws IOException;

  @Override
  public final int read(ByteBuffer target) throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    }
    if (position >= size) {
      return -1;
    }
    int wanted = (int) Math.min(target.remaining(), size - position);
    int count;
    if (target.hasArray()) {
      count = readAt(position, target.array(), target.arrayOffset() + target.position(), wanted);
      target.position(target.position() + Math.max(count, 0));
    } else {
      byte[] copy = new byte[Math.min(wanted, COPY_BYTES)];
      count = readAt(position, copy, 0, copy.length);
      target.put(copy, 0, Math.max(count, 0));
    }
    position += Math.max(count, 0);
    return count;
  }

  @Override
  public final long position() {
    return position;
  }

  @Override
  public final SeekableByteChannel position(long newPosition) {
    position = newPosition;
    return this;
  }

  @Override
  public final long size() {
    return size;
  }

  @Override
  public final int write(ByteBuffer source) {
    throw new NonWritableChannelException();
  }

  @Override
  public final SeekableByteChannel truncate(long length) {
    throw new NonWritableChannelException();
  }

  @Override
  public final boolean isOpen() {
    return open;
  }

  @Override
  public final void close() throws IOException {
    open = false;
    release();
  }
}
