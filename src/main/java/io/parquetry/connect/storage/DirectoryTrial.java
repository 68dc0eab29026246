package io.parquetry.connect.storage;

import java.io.IOException;
import java.util.UUID;
import java.util.function.Function;

/** Tries out a store that has real directories. */
public final class DirectoryTrial {
  private DirectoryTrial() {}

  /**
   * Writes beside a root that does not exist yet, so that a mistyped URL creates nothing.
   *
   * @param at gives the store at any place, on a connection that the caller closes
   */
  public static void run(StorageUrl root, Function<StorageUrl, Store> at, boolean writes)
      throws IOException {
    if (writes) {
      StorageUrl existing = root;
      while (at.apply(existing).find("").isEmpty() && !existing.path().isEmpty()) {
        existing = existing.parent();
      }
      write(at.apply(existing));
    } else if (at.apply(root).find("").isPresent()) {
      at.apply(root).list("");
    } else {
      throw PermanentStoreException.check(Setting.URL, root + " does not exist.", null);
    }
  }

  private static void write(Store store) throws IOException {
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
}
