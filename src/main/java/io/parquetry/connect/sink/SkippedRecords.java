package io.parquetry.connect.sink;

import io.parquetry.connect.metrics.Metric;
import io.parquetry.connect.metrics.TaskMetrics;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the records that one task reads although they are committed, and warns of the first. */
final class SkippedRecords {
  private static final Logger LOG = LoggerFactory.getLogger(SkippedRecords.class);

  private final AtomicLong count;
  private boolean warned;

  SkippedRecords(TaskMetrics metrics) {
    count = metrics.counter(Metric.RECORDS_SKIPPED);
  }

  void add(TopicPartition partition, long offset, long nextOffset) {
    count.incrementAndGet();
    if (!warned) {
      warned = true;
      LOG.warn(
          "Skipping offsets {} to {} of {}, which are already written. This is normal after a restart or a rebalance. To write them again on purpose, stop the connector and alter its offsets through Connect's REST API.",
          offset,
          nextOffset - 1,
          partition);
    }
  }
}
