package io.parquetry.connect.source;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where this task left files. The worker's stored offsets lag behind that. */
final class RecentOffsets {
  private static final int MAX_PASSING = 10_000;

  /** The latest few, oldest first. The worker has stored an offset long before it drops out. */
  private final Map<String, FileOffset> passing = new LinkedHashMap<>();

  /** Those of files that are to be tried again, which must not drop out. */
  private final Map<String, FileOffset> held = new HashMap<>();

  void put(String path, FileOffset offset, boolean hold) {
    passing.remove(path);
    held.remove(path);
    (hold ? held : passing).put(path, offset);
    if (passing.size() > MAX_PASSING) {
      passing.remove(passing.keySet().iterator().next());
    }
  }

  /** The file is not going to be tried again. */
  void release(String path) {
    FileOffset offset = held.get(path);
    if (offset != null) {
      put(path, offset, false);
    }
  }

  @Nullable FileOffset get(String path) {
    FileOffset offset = held.get(path);
    return offset != null ? offset : passing.get(path);
  }
}
