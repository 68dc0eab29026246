package io.parquetry.connect.storage;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the real stores share. */
public abstract class BaseStore implements Store {
  protected final StorageUrl root;

  protected BaseStore(StorageUrl root) {
    this.root = root;
  }

  /** Throws what would stop a connector, and leaves nothing behind. */
  public abstract void tryOut(boolean writes) throws IOException;

  @Override
  public BaseStore inBucket(@Nullable String bucket) throws IOException {
    if (bucket != null) {
      throw new PermanentStoreException(
          Setting.URL,
          root + " has no buckets. Use an s3:// URL in storage.url, or remove bucket.template.",
          null);
    }
    return this;
  }

  @Override
  public final String url(String path) {
    return new StorageUrl(root.scheme(), root.authority(), StorePaths.join(root.path(), path))
        .toString();
  }
}
