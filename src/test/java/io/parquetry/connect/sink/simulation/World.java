package io.parquetry.connect.sink.simulation;

import io.parquetry.connect.sink.CommitSettings;
import io.parquetry.connect.storage.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/** A topic, a consumer group, a store and workers, on one timeline. Its seed decides everything. */
final class World implements AutoCloseable {
  final Random random;
  final Timeline timeline = new Timeline();
  final MemoryStore store = new MemoryStore(timeline::now);
  final Group group = new Group();
  final List<FakeWorker> workers = new ArrayList<>();
  final Topic topic;
  final Invariants invariants;

  CommitSettings settings = settings(Duration.ofSeconds(2), Long.MAX_VALUE);
  Faults faults = Faults.NONE;
  int bufferRoom = Integer.MAX_VALUE;
  double writeFailures;

  /** How long the dead-letter queue takes, or -1 if there is none. */
  long deadLetterDelay = 20;

  World(Random random, int partitions) {
    this.random = random;
    topic = new Topic(partitions);
    invariants = new Invariants(topic);
  }

  static CommitSettings settings(Duration interval, long records) {
    return new CommitSettings(
        "lake", interval, records, Duration.ofHours(1), false, true, List.of());
  }

  FakeWorker startWorker() {
    FakeWorker worker = new FakeWorker(this);
    workers.add(worker);
    return worker;
  }

  /** Starts a worker that is to have every partition. */
  FakeWorker startOwner() {
    FakeWorker worker = startWorker();
    topic.partitions().forEach(partition -> group.targets.put(partition, worker));
    return worker;
  }

  /** Runs until the condition holds or the time is up. Throws as soon as an invariant breaks. */
  boolean runUntil(Duration limit, BooleanSupplier condition) {
    long deadline = timeline.now() + limit.toMillis();
    timeline.after(limit.toMillis(), () -> {});
    timeline.runUntil(
        () ->
            invariants.breach() != null || timeline.now() >= deadline || condition.getAsBoolean());
    if (invariants.breach() != null) {
      throw new AssertionError(invariants.breach());
    }
    return condition.getAsBoolean();
  }

  void run(Duration time) {
    runUntil(time, () -> false);
  }

  /** Whether every record is dealt with, and the group's lag is zero. */
  boolean isCaughtUp() {
    for (TopicPartition partition : topic.partitions()) {
      long end = topic.end(partition);
      if (group.offsets.getOrDefault(partition, -1L) != end
          || invariants.firstUnsettled(partition) != end) {
        return false;
      }
    }
    return true;
  }

  /** Lets the threads of sleeping jobs go. */
  @Override
  public void close() {
    timeline.clearPlans();
    workers.forEach(worker -> worker.node.dead = true);
    timeline.runUntil(() -> false);
  }
}
