package io.parquetry.connect.storage;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** An upload that remembers a failed write, so that a file with a hole is never finished. */
abstract class StreamUpload extends OutputStream implements Upload {
  private @Nullable IOException failure;

  abstract void append(byte[] bytes, int offset, int length) throws IOException;

  abstract void complete() throws IOException;

  @Override
  public final OutputStream stream() {
    return this;
  }

  @Override
  public long blockSize() {
    return 0;
  }

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public final void write(byte[] bytes, int offset, int length) throws IOException {
    throwEarlierFailure();
    try {
      append(bytes, offset, length);
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public final void finish() throws IOException {
    throwEarlierFailure();
    try {
      complete();
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  private void throwEarlierFailure() throws IOException {
    if (failure != null) {
      throw new IOException("The upload has already failed: " + failure.getMessage(), failure);
    }
  }
}
