package io.parquetry.connect.storage;

import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Paths relative to a store, in which the empty path is the store's root. */
public final class StorePaths {
  /** Files on their way to a name of their own. No connector's directory starts with a dot. */
  public static final String SCRATCH = "_connect/.scratch";

  private StorePaths() {}

  public static String join(String directory, String name) {
    return directory.isEmpty() || name.isEmpty() ? directory + name : directory + "/" + name;
  }

  static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  public static String scratchFile() {
    return SCRATCH + "/" + UUID.randomUUID() + ".tmp";
  }

  /** Of a flat listing below a directory, passes on the files that a walk would have reached. */
  public static Consumer<StoredFile> onlyEntered(
      String directory, Predicate<String> enter, Consumer<StoredFile> files) {
    int start = directory.isEmpty() ? 0 : checked(directory).length() + 1;
    return file -> {
      String[] levels = file.path().substring(start).split("/");
      if (Stream.of(levels).limit(levels.length - 1).allMatch(enter)) {
        files.accept(file);
      }
    };
  }

  /** The path without a trailing slash, provided that it stays inside its store. */
  public static String checked(String path) {
    String levels = "/" + path + "/";
    if (path.startsWith("/") || levels.contains("/../")) {
      throw new IllegalArgumentException("The path '" + path + "' leads out of storage.url.");
    }
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
