package io.parquetry.connect.sink.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** Watches every change to the store and the group, and keeps the first breach of a promise. */
final class Invariants {
  static final String NO_RECORD_TWICE = "no record is in two published files";
  static final String NO_RECORD_LOST = "every record below a committed offset is accounted for";
  static final String FILES_NEVER_CHANGE = "a published file is whole and never changes";
  static final String ALL_SETTLES = "once faults stop, all is published and staging is empty";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Topic topic;
  private final Map<Integer, Ledger> ledgers = new HashMap<>();
  private final Map<String, List<Long>> staged = new TreeMap<>();
  private String breach;

  /** What is known of one partition. */
  private static final class Ledger {
    final Set<Long> published = new HashSet<>();
    final Set<Long> deadLettered = new HashSet<>();
    List<String> pending = List.of();
    long head;
    long committed;
    long settledBelow;
  }

  Invariants(Topic topic) {
    this.topic = topic;
  }

  /** The first invariant that was broken, and how; null if all have held. */
  String breach() {
    return breach;
  }

  void created(String path, byte[] content) throws IOException {
    Ledger ledger = ledger(partitionOf(path));
    if (path.contains("/staging/")) {
      staged.put(path, offsetsIn(path, content));
    } else if (path.contains("/log/")) {
      long sequence =
          Long.parseLong(path.substring(path.lastIndexOf('/') + 1, path.lastIndexOf('.')));
      if (sequence > ledger.head) {
        JsonNode entry = JSON.readTree(content);
        ledger.head = sequence;
        ledger.pending = entry.findValuesAsText("stagedName");
        committed(Topic.partition(partitionOf(path)), entry.path("nextOffset").asLong());
      }
    } else {
      for (long offset : offsetsIn(path, content)) {
        if (!ledger.published.add(offset)) {
          broken(NO_RECORD_TWICE, "offset " + offset + " is also in " + path);
        }
      }
    }
  }

  void deleted(String path) {
    if (path.startsWith("data/")) {
      broken(FILES_NEVER_CHANGE, path + " was deleted or replaced");
    } else if (staged.remove(path) != null) {
      committed(Topic.partition(partitionOf(path)), 0);
    }
  }

  void deadLettered(int partition, long offset) {
    ledger(partition).deadLettered.add(offset);
  }

  /** Takes an offset that the log or the consumer group now holds. */
  void committed(TopicPartition partition, long offset) {
    Ledger ledger = ledger(partition.partition());
    ledger.committed = Math.max(ledger.committed, offset);
    for (Topic.Message message : topic.from(partition, firstUnsettled(partition))) {
      if (message.offset() >= ledger.committed) {
        return;
      }
      if (!isSettled(ledger, message)
          && ledger.pending.stream()
              .noneMatch(file -> staged.getOrDefault(file, List.of()).contains(message.offset()))) {
        broken(NO_RECORD_LOST, partition + " is at " + ledger.committed + " without " + message);
      }
    }
  }

  /** The lowest offset that is not yet published, dead-lettered or dropped on purpose. */
  long firstUnsettled(TopicPartition partition) {
    Ledger ledger = ledger(partition.partition());
    for (Topic.Message message : topic.from(partition, ledger.settledBelow)) {
      if (!isSettled(ledger, message)) {
        return message.offset();
      }
      ledger.settledBelow = message.offset() + 1;
    }
    return topic.end(partition);
  }

  Set<String> stagedFiles() {
    return staged.keySet();
  }

  private static boolean isSettled(Ledger ledger, Topic.Message message) {
    return switch (message.kind()) {
      case GOOD -> ledger.published.contains(message.offset());
      case BAD -> ledger.deadLettered.contains(message.offset());
      case TOMBSTONE, FILTERED -> true;
    };
  }

  private List<Long> offsetsIn(String path, byte[] content) {
    List<String> words = List.of(new String(content, StandardCharsets.UTF_8).split(" "));
    if (!words.get(words.size() - 1).equals(FakeBuffers.END)) {
      broken(FILES_NEVER_CHANGE, path + " is cut short");
    }
    return words.subList(0, words.size() - 1).stream().map(Long::valueOf).toList();
  }

  private static int partitionOf(String path) {
    return Integer.parseInt(path.split("/")[path.startsWith("data/") ? 1 : 3]);
  }

  private Ledger ledger(int partition) {
    return ledgers.computeIfAbsent(partition, unused -> new Ledger());
  }

  private void broken(String invariant, String how) {
    if (breach == null) {
      breach = "Broken: " + invariant + ": " + how;
    }
  }
}
