package io.parquetry.connect.storage;

/** One entry of a directory. The path is relative to the store, not to the directory. */
public record StoredFile(String path, long length, long modifiedMillis, boolean directory) {

  /** The last level of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
