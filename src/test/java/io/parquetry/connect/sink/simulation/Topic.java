package io.parquetry.connect.sink.simulation;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** The records of a topic. Offsets may have gaps, and timestamps need not rise. */
final class Topic {
  static final String NAME = "orders";

  enum Kind {
    GOOD,
    BAD,
    TOMBSTONE,
    /** A transform drops it, so the task never sees it. */
    FILTERED
  }

  record Message(long offset, long timestamp, Kind kind) {}

  private final Map<TopicPartition, TreeMap<Long, Message>> logs = new LinkedHashMap<>();

  Topic(int partitions) {
    IntStream.range(0, partitions).forEach(number -> logs.put(partition(number), new TreeMap<>()));
  }

  static TopicPartition partition(int number) {
    return new TopicPartition(NAME, number);
  }

  Set<TopicPartition> partitions() {
    return logs.keySet();
  }

  void append(TopicPartition partition, int gap, long timestamp, Kind kind) {
    long offset = end(partition) + gap;
    logs.get(partition).put(offset, new Message(offset, timestamp, kind));
  }

  void clear(TopicPartition partition) {
    logs.get(partition).clear();
  }

  long end(TopicPartition partition) {
    return logs.get(partition).isEmpty() ? 0 : logs.get(partition).lastKey() + 1;
  }

  Collection<Message> from(TopicPartition partition, long offset) {
    return logs.get(partition).tailMap(offset).values();
  }
}
