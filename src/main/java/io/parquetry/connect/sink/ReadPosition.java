package io.parquetry.connect.sink;

import io.parquetry.connect.commit.OffsetCalls;
import io.parquetry.connect.commit.Position;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Where the worker's consumer stands in one partition, as far as a task can tell. It notices the
 * two signs of a topic that was deleted and created again.
 */
final class ReadPosition {
  static final long NO_REWIND = Long.MAX_VALUE;

  private final OffsetCalls calls;
  private long expected = Position.UNKNOWN;
  private long rewind = NO_REWIND;

  ReadPosition(OffsetCalls calls) {
    this.calls = calls;
  }

  /** The worker seeks before it polls, so a new batch shows that the rewind has been applied. */
  void startBatch() {
    if (rewind != NO_REWIND) {
      expected = rewind;
      rewind = NO_REWIND;
    }
  }

  /** Whether a record may be taken: after a rewind, the rest of its batch comes again. */
  boolean accept(long offset) {
    if (rewind != NO_REWIND) {
      return false;
    }
    if (offset < expected) {
      throw recreated(
          "offset %d arrived where %d or later was due".formatted(offset, expected), expected);
    }
    expected = offset + 1;
    return true;
  }

  /** A record below the committed offset was committed, so it cannot be newer than all those. */
  void requireCommitted(SinkRecord skipped, Position committed) {
    Long timestamp = skipped.timestamp();
    if (timestamp != null
        && committed.maxTimestamp() != Position.UNKNOWN
        && timestamp > committed.maxTimestamp()) {
      throw recreated(
          "offset %d is below the committed offset %d, yet newer than every record committed"
              .formatted(skipped.originalKafkaOffset(), committed.nextOffset()),
          committed.nextOffset());
    }
  }

  void rewindTo(long offset) {
    rewind = Math.min(rewind, offset);
  }

  /** The target of the rewind that the worker has yet to apply, or {@link #NO_REWIND}. */
  long rewind() {
    return rewind;
  }

  private ConnectException recreated(String sign, long place) {
    return new ConnectException(
        "The topic of %s was probably deleted and created again: %s. Stop the connector. To write the partition from its start: %s. If it is the same topic, keep its place: %s. Then resume it."
            .formatted(calls.partition(), sign, calls.reset(), calls.moveTo(place)));
  }
}
