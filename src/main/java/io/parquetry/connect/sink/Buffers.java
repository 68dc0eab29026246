package io.parquetry.connect.sink;

import io.parquetry.connect.commit.Staging;

/** All buffers of one task, inside one memory limit. Only the task's thread calls it. */
public interface Buffers extends AutoCloseable {

  /** An empty buffer for one claim of one Kafka partition. Does no storage I/O. */
  PartitionBuffer open(Staging staging);

  /**
   * Whether another record may be written. It is false while memory or the spill space is full of
   * rows that wait for the store; the task then pauses. Cheap enough to ask for every record.
   */
  boolean hasRoom();

  @Override
  void close();
}
