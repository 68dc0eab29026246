package io.parquetry.connect.storage;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/** A store with real directories, where a file is visible while it is written. */
abstract class DirectoryStore extends BaseStore {
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

  private final AtomicBoolean swept = new AtomicBoolean();

  DirectoryStore(StorageUrl root) {
    super(root);
  }

  /** This store at another place. It shares the connection, and is not to be closed. */
  abstract DirectoryStore at(StorageUrl place);

  @Override
  public final void createIfAbsent(String path, byte[] content) throws IOException {
    if (swept.compareAndSet(false, true)) {
      sweep();
    }
    String aside = StorePaths.scratchFile();
    Upload upload = upload(aside);
    try {
      upload.stream().write(content);
      upload.finish();
      move(aside, path, false);
    } catch (IOException e) {
      upload.abort();
      throw e instanceof NoSuchFileException
          ? new IOException(url(aside) + " was removed too early.", e)
          : e;
    }
  }

  /** Writes beside a root that does not exist yet, so that a mistyped URL creates nothing. */
  @Override
  final void tryOut(boolean writes) throws IOException {
    if (!writes) {
      if (find("").isEmpty()) {
        throw new PermanentStoreException(
            Setting.URL, root + " does not exist. Check storage.url.", null);
      }
      list("");
      return;
    }
    StorageUrl existing = root;
    while (at(existing).find("").isEmpty() && !existing.path().isEmpty()) {
      existing = existing.parent();
    }
    DirectoryStore store = at(existing);
    String directory = ".trial-" + UUID.randomUUID();
    Upload upload = store.upload(directory + "/staged.tmp");
    try {
      upload.stream().write(0);
      upload.finish();
      store.move(directory + "/staged.tmp", directory + "/published.tmp", false);
    } finally {
      upload.abort();
      store.delete(directory + "/published.tmp");
      store.delete(directory);
    }
  }

  /** Removes what a crash left aside. */
  private void sweep() throws IOException {
    long cutOff = System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
    for (StoredFile file : list(StorePaths.SCRATCH)) {
      if (file.modifiedMillis() < cutOff) {
        delete(file.path());
      }
    }
  }
}
