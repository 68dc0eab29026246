package io.parquetry.connect.sink;

import io.parquetry.connect.commit.CommitLogs;
import io.parquetry.connect.metrics.TaskMetrics;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What all partitions of one task share. Only the task's thread may use the context. */
record TaskParts(
    CommitSettings settings,
    SinkTaskContext context,
    CommitLogs logs,
    Buffers buffers,
    BadRecords badRecords,
    SkippedRecords skipped,
    Scheduler scheduler,
    TaskMetrics metrics) {}
