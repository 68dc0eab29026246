package io.parquetry.connect.sink;

import io.parquetry.connect.commit.PendingFile;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.connect.sink.SinkRecord;

/** The open files of one claim of one Kafka partition. Only the task's thread calls it. */
public interface PartitionBuffer {

  /**
   * Reads, shapes, routes and buffers a record, or passes over it if the settings say so.
   *
   * @throws BadRecordException if the record is bad; it has left no trace
   * @throws IOException if a store, the spill disk or a registry failed, now or in the background;
   *     the buffer must be discarded
   * @throws ConnectException if the task must fail
   */
  void write(SinkRecord record) throws IOException;

  /**
   * Whether {@code rollover.size}, {@code spill.limit} or {@code memory.limit} asks for a commit.
   */
  boolean wantsCommit();

  /**
   * Finishes every open file into staging, in the background, and goes on empty. The result comes
   * when the files are durable and their schema files are written.
   */
  CompletableFuture<List<PendingFile>> stage();

  /** Drops all rows, aborts all uploads, also those of {@link #stage}, and ends this buffer. */
  void discard();
}
