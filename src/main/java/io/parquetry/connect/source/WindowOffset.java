package io.parquetry.connect.source;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * How far one task has come in following windows: the offset of the source partition {@code
 * {"windows": task}}. Each file has its own offset, so an old one costs only listing.
 *
 * @param origin the start of the connector's first window, before which nothing is read
 * @param until the task's files in earlier windows have been read
 * @param tasks how many tasks there were; with another number, other files are this task's
 * @param files the offsets of files whose first record carried this one in place of theirs
 */
record WindowOffset(Instant origin, Instant until, int tasks, Map<String, FileOffset> files) {
  static final String WINDOWS = "windows";

  /** An offset is a flat map, so each file is {@code "file:PATH": "ROWS CHECKSUM"}. */
  private static final String FILE = "file:";

  static Map<String, String> partition(int task) {
    return Map.of(WINDOWS, String.valueOf(task));
  }

  static WindowOffset parse(Map<String, ?> stored) {
    Map<String, Object> own = new HashMap<>();
    Map<String, FileOffset> files = new HashMap<>();
    stored.forEach(
        (name, value) -> {
          if (name.startsWith(FILE)) {
            files.put(name.substring(FILE.length()), position(name, String.valueOf(value)));
          } else {
            own.put(name, value);
          }
        });
    OffsetFields fields = new OffsetFields(own, List.of("origin", "until", "tasks"));
    Instant origin = fields.time("origin");
    return new WindowOffset(
        origin,
        own.containsKey("until") ? fields.time("until") : origin,
        (int) fields.number("tasks", 0),
        files);
  }

  private static FileOffset position(String name, String text) {
    if (!text.matches("\\d{1,18} \\d{1,10}")) {
      throw new ConnectException(
          "The offset's '" + name + "' must be left as the task wrote it, or left out.");
    }
    String[] parts = text.split(" ", 2);
    return new FileOffset(Long.parseLong(parts[0]), false, -1, -1, Long.parseLong(parts[1]), false);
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
    files.forEach((path, offset) -> map.put(FILE + path, offset.rows() + " " + offset.checksum()));
    return map;
  }
}
