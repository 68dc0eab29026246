package io.parquetry.connect.buffer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The local disk that one task may fill with spilled batches. */
public final class SpillSpace {
  private static final String PREFIX = "parquetry-";
  private static final String SUFFIX = ".spill";
  private static final int MAX_KEPT_SCRATCH = 1 << 20;

  private final Path directory;
  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private ByteBuffer scratch = ByteBuffer.allocate(0);
  private boolean swept;

  public SpillSpace(Path directory, long limit) {
    this.directory = directory;
    this.limit = limit;
  }

  public long usedBytes() {
    return used.get();
  }

  Path directory() {
    return directory;
  }

  boolean take(long bytes) {
    if (bytes > limit - used.get()) {
      return false;
    }
    used.addAndGet(bytes);
    return true;
  }

  void release(long bytes) {
    used.addAndGet(-bytes);
  }

  /** An empty buffer for the appending thread, good until it asks again. */
  ByteBuffer scratch(int size) {
    ByteBuffer buffer =
        size <= scratch.capacity()
            ? scratch.clear()
            : ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    if (size <= MAX_KEPT_SCRATCH) {
      scratch = buffer;
    }
    return buffer;
  }

  /** Opens a new file that only this user can read, and that goes when its channel does. */
  FileChannel open() throws IOException {
    if (!swept) {
      sweep();
      swept = true;
    }
    return FileChannel.open(
        Files.createTempFile(directory, PREFIX, SUFFIX),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** A file keeps its name only if its worker was killed between creating and opening it. */
  private void sweep() throws IOException {
    long abandoned = System.currentTimeMillis() - Duration.ofMinutes(10).toMillis();
    try (var files =
        Files.newDirectoryStream(Files.createDirectories(directory), PREFIX + "*" + SUFFIX)) {
      for (Path file : files) {
        if (file.toFile().lastModified() < abandoned) {
          org.apache.commons.io.FileUtils.deleteQuietly(file.toFile());
        }
      }
    }
  }
}
