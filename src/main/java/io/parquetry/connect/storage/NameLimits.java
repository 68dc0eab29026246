package io.parquetry.connect.storage;

import java.nio.charset.StandardCharsets;

/**
 * How long names may be, in bytes of UTF-8.
 *
 * @param levelBytes the longest name of one file or directory
 * @param pathBytes the longest path, relative to the store
 */
public record NameLimits(int levelBytes, int pathBytes) {

  /** What is left of the limits on an absolute path, for the paths below a URL. */
  public static NameLimits below(StorageUrl root, int levelBytes, int absolutePathBytes) {
    int used = root.path().isEmpty() ? 0 : root.path().getBytes(StandardCharsets.UTF_8).length + 1;
    return new NameLimits(levelBytes, absolutePathBytes - used);
  }
}
