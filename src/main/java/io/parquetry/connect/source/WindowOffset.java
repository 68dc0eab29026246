package io.parquetry.connect.source;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far one task has come in following windows: the offset of the source partition {@code
 * {"windows": task}}. It only saves listing, since each file has its own offset; an old one is
 * safe.
 *
 * @param origin the start of the connector's first window, before which nothing is read
 * @param until the task's files in earlier windows have been read
 * @param tasks how many tasks there were; with another number, other files are this task's
 * @param file a file that is done, though it has no offset: its only record carried this one
 */
record WindowOffset(Instant origin, Instant until, int tasks, @Nullable String file) {
  static final String WINDOWS = "windows";

  static Map<String, String> partition(int task) {
    return Map.of(WINDOWS, String.valueOf(task));
  }

  static WindowOffset parse(Map<String, ?> stored) {
    OffsetFields fields = new OffsetFields(stored, List.of("origin", "until", "tasks", "file"));
    Instant origin = fields.time("origin");
    return new WindowOffset(
        origin,
        stored.containsKey("until") ? fields.time("until") : origin,
        (int) fields.number("tasks", 0),
        fields.text("file"));
  }

  Map<String, Object> toMap() {
    Map<String, Object> map =
        new HashMap<>(
            Map.of(
                OffsetFields.VERSION_KEY,
                OffsetFields.VERSION,
                "origin",
                origin.toString(),
                "until",
                until.toString(),
                "tasks",
                tasks));
    if (file != null) {
      map.put("file", file);
    }
    return map;
  }
}
