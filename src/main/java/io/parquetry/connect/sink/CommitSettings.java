package io.parquetry.connect.sink;

import io.parquetry.connect.commit.CommitLogs;
import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.Store;
import java.time.Duration;
import java.util.List;

/**
 * When a partition commits, and how its files are published.
 *
 * @param connector the connector's name, which its commit logs are kept under
 * @param rolloverRecords {@code Long.MAX_VALUE} if there is no such limit
 * @param retryTimeout how long an outage is ridden out
 * @param overwrite whether a file replaces another of the same name
 * @param namesHoldId whether every final name holds its file's id, and so cannot be taken
 * @param buckets where files may go besides the store of {@code storage.url}
 */
public record CommitSettings(
    String connector,
    Duration rolloverInterval,
    long rolloverRecords,
    Duration retryTimeout,
    boolean overwrite,
    boolean namesHoldId,
    List<String> buckets) {

  /** The connector's commit logs in a store. */
  public CommitLogs logs(Store store, Scheduler scheduler, TaskMetrics metrics) {
    return new CommitLogs(
        store, connector, buckets, overwrite, scheduler.requests(), scheduler.random(), metrics);
  }
}
