package io.parquetry.connect.sink.simulation;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A consumer group: who should own each partition, who does, and the committed offsets. */
final class Group {
  final Map<TopicPartition, FakeWorker> targets = new LinkedHashMap<>();
  final Map<TopicPartition, FakeWorker> owners = new LinkedHashMap<>();
  final Map<TopicPartition, Long> offsets = new HashMap<>();

  /** Whether a member that gives up one partition gives up all. */
  boolean eager;

  /** Takes a member's partitions away without its knowledge. */
  void expel(FakeWorker member, FakeWorker successor) {
    owners.values().removeIf(owner -> owner == member);
    targets.replaceAll((partition, target) -> target == member ? successor : target);
  }
}
