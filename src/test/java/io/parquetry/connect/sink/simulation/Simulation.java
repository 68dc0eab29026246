package io.parquetry.connect.sink.simulation;

import io.parquetry.connect.sink.CommitSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.kafka.common.TopicPartition;

/** One seeded run: records and faults for a while, then calm, and then all must be in order. */
final class Simulation {
  private static final int STORM_MS = 8000;
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(10);

  private Simulation() {}

  /** Returns the files that the run leaves, or throws with the seed and what went wrong. */
  static Map<String, byte[]> run(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    try (World world = new World(random, 1 + random.nextInt(2))) {
      // One run in six commits often enough for its logs to be pruned.
      boolean busy = random.nextInt(6) == 0;
      configure(world, busy);
      world.topic.partitions().forEach(partition -> planRecords(world, partition, busy ? 60 : 15));
      RandomFaults faults = new RandomFaults(world, 1 + random.nextInt(3));
      world.faults = faults;
      world.run(Duration.ofMillis(STORM_MS));
      world.run(faults.stop().plusSeconds(1));
      requireSettled(world);
      return world.store.files();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Replay with -Dsimulation.seed=" + seed + ". " + e.getMessage(), e);
    }
  }

  private static void configure(World world, boolean busy) {
    Random random = world.random;
    long records = busy ? 1 : random.nextBoolean() ? Long.MAX_VALUE : 1 + random.nextInt(5);
    world.settings =
        new CommitSettings(
            "lake",
            Duration.ofMillis(100 + random.nextInt(3000)),
            records,
            Duration.ofHours(1),
            false,
            random.nextBoolean(),
            random.nextInt(4) == 0 ? List.of("other") : List.of());
    world.bufferRoom = random.nextBoolean() ? Integer.MAX_VALUE : 1 + random.nextInt(8);
    world.deadLetterDelay = random.nextInt(300);
    world.group.eager = random.nextBoolean();
  }

  private static void planRecords(World world, TopicPartition partition, int count) {
    Random random = world.random;
    for (int i = 0; i < count; i++) {
      Topic.Kind kind =
          switch (random.nextInt(16)) {
            case 0 -> Topic.Kind.BAD;
            case 1 -> Topic.Kind.TOMBSTONE;
            case 2 -> Topic.Kind.FILTERED;
            default -> Topic.Kind.GOOD;
          };
      int gap = random.nextInt(8) == 0 ? random.nextInt(5) : 0;
      // A third is there from the start.
      long due = Math.max(0, random.nextInt(-STORM_MS / 2, STORM_MS));
      world.timeline.after(
          due, () -> world.topic.append(partition, gap, due + random.nextInt(1000), kind));
    }
  }

  static void requireSettled(World world) {
    boolean caughtUp = world.runUntil(Duration.ofMinutes(3), world::isCaughtUp);
    world.run(Duration.ofMillis(500));
    world.timeline.skip(SWEEP_INTERVAL);
    boolean swept = world.runUntil(Duration.ofSeconds(15), world.invariants.stagedFiles()::isEmpty);
    for (FakeWorker worker : world.workers) {
      if (worker.failure != null) {
        throw new AssertionError("A task failed: " + worker.failure, worker.failure);
      }
    }
    if (!caughtUp || !swept) {
      throw new AssertionError(
          "Broken: "
              + Invariants.ALL_SETTLES
              + ": the group is at "
              + world.group.offsets
              + ", and staging holds "
              + world.invariants.stagedFiles());
    }
  }
}
