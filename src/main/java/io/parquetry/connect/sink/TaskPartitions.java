package io.parquetry.connect.sink;

import io.parquetry.connect.commit.CommitLogs;
import io.parquetry.connect.metrics.Metric;
import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The partitions that one task holds, and its side of the worker's loop. */
public final class TaskPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(TaskPartitions.class);

  private static final long BUSY_POLL_MS = 20;
  private static final long IDLE_POLL_MS = 250;
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(20);

  private final TaskParts task;
  private final Map<TopicPartition, PartitionWriter> writers = new LinkedHashMap<>();
  private volatile long waitingSince = PartitionWriter.NOTHING_WAITS;
  private boolean failed;
  private long reports;

  public TaskPartitions(
      CommitSettings settings,
      SinkTaskContext context,
      Store store,
      Buffers buffers,
      Scheduler scheduler,
      TaskMetrics metrics) {
    CommitLogs logs = settings.logs(store, scheduler, metrics);
    BadRecords badRecords = new BadRecords(context.errantRecordReporter(), metrics);
    task =
        new TaskParts(
            settings,
            context,
            logs,
            buffers,
            badRecords,
            new SkippedRecords(metrics),
            scheduler,
            metrics);
    metrics.gauge(Metric.OLDEST_UNWRITTEN_MS, () -> Math.max(0, scheduler.now() - waitingSince));
    context.timeout(IDLE_POLL_MS);
  }

  /** Pauses the partitions, and claims them in the background. */
  public void open(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      if (!writers.containsKey(partition)) {
        PartitionWriter writer = new PartitionWriter(partition, task);
        writers.put(partition, writer);
        writer.open();
      }
    }
  }

  /** Takes a batch, and does all that is due. Whatever it throws ends the task. */
  public void put(Collection<SinkRecord> records) {
    boolean whole = false;
    try {
      long now = task.scheduler().now();
      writers.values().forEach(PartitionWriter::startBatch);
      take(records, now);
      writers.values().forEach(writer -> writer.endBatch(now));
      survey();
      whole = true;
    } catch (RetriableException e) {
      // The worker would deliver the batch again, and can then commit offsets that nobody took.
      throw new ConnectException(e.getMessage(), e);
    } finally {
      failed |= !whole;
    }
  }

  /** The offsets below which everything is published. It starts no commit. */
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> delivered) {
    survey();
    // The worker skips a commit that changes nothing. New metadata has it send each one, so that
    // every partition has a group offset. It also avoids a fault of Connect with
    // group.protocol=consumer, which fails the task if a revocation's commit was skipped.
    String metadata = "parquetry-" + ++reports;
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>();
    delivered.forEach(
        (partition, offset) -> {
          PartitionWriter writer = writers.get(partition);
          if (writer != null) {
            safe.put(
                partition, new OffsetAndMetadata(writer.safeOffset(offset.offset()), metadata));
          }
        });
    return safe;
  }

  /** Tries once to commit what is buffered. What it cannot commit, the next owner reads again. */
  public void close(Collection<TopicPartition> partitions) {
    List<PartitionWriter> closing =
        partitions.stream().map(writers::remove).filter(Objects::nonNull).toList();
    try {
      if (!failed) {
        CompletableFuture<Void> commits =
            CompletableFuture.allOf(
                closing.stream().map(PartitionWriter::finish).toArray(CompletableFuture<?>[]::new));
        task.scheduler().await(commits, CLOSE_LIMIT);
        if (!commits.isDone() || commits.isCompletedExceptionally()) {
          LOG.info(
              "Not all buffers of {} were committed; the next owner reads those records again",
              partitions);
        }
      }
    } finally {
      closing.forEach(PartitionWriter::discard);
      survey();
    }
  }

  /** Drops whatever the worker has not closed. */
  public void stop() {
    writers.values().forEach(PartitionWriter::discard);
    writers.clear();
  }

  /** Records come in runs of one partition, so a run costs one look-up. */
  private void take(Collection<SinkRecord> records, long now) {
    String topic = null;
    int partition = -1;
    PartitionWriter writer = null;
    for (SinkRecord record : records) {
      if (record.originalKafkaPartition() != partition || !record.originalTopic().equals(topic)) {
        topic = record.originalTopic();
        partition = record.originalKafkaPartition();
        writer = writers.get(new TopicPartition(topic, partition));
      }
      if (writer != null) {
        writer.take(record, now);
      }
    }
  }

  /** Brings the gauges up to date, and bounds the next poll: left alone it lasts a minute. */
  private void survey() {
    boolean busy = false;
    int paused = 0;
    long oldest = PartitionWriter.NOTHING_WAITS;
    for (PartitionWriter writer : writers.values()) {
      busy |= writer.isBusy();
      paused += writer.isPaused() ? 1 : 0;
      oldest = Math.min(oldest, writer.waitingSince());
    }
    waitingSince = oldest;
    task.metrics().set(Metric.PAUSED_PARTITIONS, paused);
    task.context().timeout(busy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
}
