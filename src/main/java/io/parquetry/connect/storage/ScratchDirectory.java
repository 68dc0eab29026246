package io.parquetry.connect.storage;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Creates small files whole on a store where a file is visible while it is written: each is written
 * aside, and then moved to its name.
 */
public final class ScratchDirectory {
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

  private final Store store;
  private final AtomicBoolean swept = new AtomicBoolean();

  public ScratchDirectory(Store store) {
    this.store = store;
  }

  /** Does what {@link Store#createIfAbsent} promises. */
  public void createIfAbsent(String path, byte[] content) throws IOException {
    if (swept.compareAndSet(false, true)) {
      sweep();
    }
    String aside = StorePaths.scratchFile();
    Upload upload = store.upload(aside);
    try {
      upload.stream().write(content);
      upload.finish();
      store.move(aside, path, false);
    } catch (IOException e) {
      upload.abort();
      throw e instanceof NoSuchFileException
          ? new IOException(store.url(aside) + " was removed too early.", e)
          : e;
    }
  }

  /** Removes what a crash left aside. */
  private void sweep() throws IOException {
    long cutOff = System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
    for (StoredFile file : store.list(StorePaths.SCRATCH)) {
      if (file.modifiedMillis() < cutOff) {
        store.delete(file.path());
      }
    }
  }
}
