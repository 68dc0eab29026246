package io.parquetry.connect.source;

import java.util.HashMap;
import java.util.Map;

/** Which of a connector's tasks this is. */
public record TaskShare(int index, int count) {
  /** Tasks look up each other's offsets by number, and so must know where to stop. */
  public static final int MAX_TASKS = 256;

  private static final String KEY = "parquetry.task";

  public static TaskShare from(Map<String, String> taskConfig) {
    String[] parts = taskConfig.getOrDefault(KEY, "0/1").split("/", 2);
    return new TaskShare(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
  }

  public Map<String, String> addTo(Map<String, String> connectorConfig) {
    Map<String, String> config = new HashMap<>(connectorConfig);
    config.put(KEY, index + "/" + count);
    return config;
  }

  /** Stored window offsets speak of a task's files, so this must not change between releases. */
  boolean owns(Lane lane) {
    return Math.floorMod(lane.hash(), count) == index;
  }
}
