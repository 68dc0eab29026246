package io.parquetry.connect.storage;

import java.util.UUID;

/** Paths relative to a store, in which the empty path is the store's root. */
final class StorePaths {
  /** Files on their way to a name of their own. No connector's directory starts with a dot. */
  static final String SCRATCH = "_connect/.scratch";

  private StorePaths() {}

  static String join(String directory, String name) {
    return directory.isEmpty() || name.isEmpty() ? directory + name : directory + "/" + name;
  }

  static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  static String scratchFile() {
    return SCRATCH + "/" + UUID.randomUUID() + ".tmp";
  }

  /** The path without a trailing slash, provided that it stays inside its store. */
  static String checked(String path) {
    String levels = "/" + path + "/";
    if (path.startsWith("/") || levels.contains("/../")) {
      throw new IllegalArgumentException("The path '" + path + "' leads out of storage.url.");
    }
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
