package io.parquetry.connect.storage;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** An upload that remembers a failed write, so that a file with a hole is never finished. */
public abstract class StreamUpload extends OutputStream implements Upload {
  private @Nullable IOException failure;
  private boolean aborted;

  protected abstract void append(byte[] bytes, int offset, int length) throws IOException;

  protected abstract void complete() throws IOException;

  /** Frees what the upload holds, and removes its file if it can. Called at most once. */
  protected abstract void discard();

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

  @Override
  public final void abort() {
    if (!aborted) {
      aborted = true;
      discard();
    }
  }

  private void throwEarlierFailure() throws IOException {
    if (aborted) {
      throw new IOException("The upload has been aborted.");
    }
    if (failure != null) {
      throw failure;
    }
  }
}
