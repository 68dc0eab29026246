package io.parquetry.connect.sink;

import io.parquetry.connect.commit.Claim;
import io.parquetry.connect.commit.OffsetCalls;
import io.parquetry.connect.commit.Position;
import io.parquetry.connect.metrics.Metric;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka partition's life in a task: claim, take, commit, and after any failure recover. Only
 * the task's thread calls it.
 *
 * <p>Invariant: each record that the worker has delivered is published, or is in an intake of the
 * current claim, or lies at or above a rewind.
 */
final class PartitionWriter {
  static final long NOTHING_WAITS = Long.MAX_VALUE;

  /** With more commits under way than this, the partition is paused. */
  private static final int MAX_COMMITS = 2;

  private final TopicPartition partition;
  private final TaskParts task;
  private final ReadPosition position;
  private final Retries retries;
  private @Nullable CompletableFuture<Claim> claiming;
  private @Nullable ClaimWriter writer;
  private @Nullable Dropped dropped;
  private boolean paused;

  /** Records that a recovery dropped, and that are still to be published. */
  private record Dropped(long endOffset, long waitingSince) {}

  PartitionWriter(TopicPartition partition, TaskParts task) {
    this.partition = partition;
    this.task = task;
    this.position = new ReadPosition(new OffsetCalls(task.settings().connector(), partition));
    this.retries =
        new Retries(partition, task.settings().retryTimeout(), task.scheduler().random());
  }

  void open() {
    setPaused(true);
    startClaim();
  }

  void startBatch() {
    position.startBatch();
  }

  void take(SinkRecord record, long now) {
    long offset = record.originalKafkaOffset();
    if (!position.accept(offset)) {
      return;
    }
    ClaimWriter claimed = writer;
    if (claimed != null && offset < claimed.nextOffset()) {
      skip(record, claimed.claimedAt());
    } else if (claimed == null || !task.buffers().hasRoom()) {
      position.rewindTo(offset);
    } else {
      try {
        claimed.write(record, offset, now);
      } catch (IOException e) {
        recover(e, now);
      }
    }
  }

  /** Does what is due after a batch, however empty: claims, commits, rewinds, pauses. */
  void endBatch(long now) {
    try {
      if (writer == null) {
        pursueClaim(now);
      } else {
        pursueCommits(writer, now);
      }
    } catch (IOException e) {
      recover(e, now);
    }
    if (position.rewind() != ReadPosition.NO_REWIND) {
      task.context().offset(partition, position.rewind());
    }
    setPaused(
        writer == null || writer.commitsUnderWay() > MAX_COMMITS || !task.buffers().hasRoom());
  }

  /** The highest offset that the consumer group may be given. */
  long safeOffset(long workerOffset) {
    Intake oldest = oldest();
    long unpublished = oldest == null ? Long.MAX_VALUE : oldest.firstOffset();
    return Math.min(workerOffset, Math.min(unpublished, position.rewind()));
  }

  /** When the oldest record that is not published was first taken, or {@link #NOTHING_WAITS}. */
  long waitingSince() {
    if (dropped != null) {
      return dropped.waitingSince();
    }
    Intake oldest = oldest();
    return oldest == null ? NOTHING_WAITS : oldest.startedAt();
  }

  boolean isPaused() {
    return paused;
  }

  /** Whether work in the background may end at any moment, and need an answer. */
  boolean isBusy() {
    return writer == null ? claiming != null : paused || writer.commitsUnderWay() > 0;
  }

  /** Commits what is buffered, if there is a claim. It never makes a new one. */
  CompletableFuture<?> finish() {
    return writer == null ? CompletableFuture.completedFuture(null) : writer.finish();
  }

  void discard() {
    if (claiming != null) {
      claiming.cancel(false);
      claiming = null;
    }
    if (writer != null) {
      writer.discard();
      writer = null;
    }
  }

  private void startClaim() {
    claiming =
        CompletableFuture.supplyAsync(
            () -> Background.call(() -> task.logs().claim(partition)), task.scheduler().commits());
  }

  private void pursueClaim(long now) throws IOException {
    if (claiming == null) {
      if (retries.isDue(now)) {
        startClaim();
      }
    } else if (claiming.isDone()) {
      writer = new ClaimWriter(partition, task, Background.result(claiming), now);
      claiming = null;
      if (dropped == null || writer.nextOffset() >= dropped.endOffset()) {
        dropped = null;
        retries.succeeded();
      }
      task.context().requestCommit();
    }
  }

  private void pursueCommits(ClaimWriter claimed, long now) throws IOException {
    if (claimed.collectCommits()) {
      retries.succeeded();
      task.context().requestCommit();
      Intake oldest = claimed.oldest();
      long published = oldest == null ? claimed.nextOffset() : oldest.firstOffset();
      if (dropped != null && published >= dropped.endOffset()) {
        dropped = null;
      }
    }
    // Records that were read again do not wait for a second rollover.interval.
    if (dropped != null
        && claimed.nextOffset() >= dropped.endOffset()
        && now - dropped.waitingSince() >= task.settings().rolloverInterval().toMillis()) {
      claimed.rollIfBelow(dropped.endOffset());
    }
    claimed.startDueWork(now);
  }

  /** The one answer to every failure. Kafka is the retry buffer. */
  private void recover(IOException cause, long now) {
    Intake oldest = oldest();
    if (writer != null && oldest != null) {
      position.rewindTo(oldest.firstOffset());
      long end = Math.max(writer.nextOffset(), dropped == null ? 0 : dropped.endOffset());
      dropped = new Dropped(end, waitingSince());
    }
    discard();
    task.metrics().add(Metric.RECOVERIES, 1);
    retries.failed(cause, now);
  }

  private void skip(SinkRecord record, Position committed) {
    position.requireCommitted(record, committed);
    task.skipped().add(partition, record.originalKafkaOffset(), committed.nextOffset());
    if (record.originalKafkaOffset() == committed.nextOffset() - 1) {
      task.context().requestCommit();
    }
  }

  private @Nullable Intake oldest() {
    return writer == null ? null : writer.oldest();
  }

  private void setPaused(boolean pause) {
    if (pause && !paused) {
      task.context().pause(partition);
    } else if (paused && !pause) {
      task.context().resume(partition);
    }
    paused = pause;
  }
}
