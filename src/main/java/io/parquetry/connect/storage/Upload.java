package io.parquetry.connect.storage;

import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written. It ends with {@link #finish} or {@link #abort}. */
public interface Upload {

  /** Takes the bytes. Closing it neither finishes nor aborts the upload. */
  OutputStream stream();

  /** The size of the blocks that row groups should not straddle, or 0 if there are none. */
  long blockSize();

  /** Makes the file durable. */
  void finish() throws IOException;

  /** Gives the file up without completing it. Never throws, and may follow a failed finish. */
  void abort();
}
