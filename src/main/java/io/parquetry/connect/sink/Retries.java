package io.parquetry.connect.sink;

import io.parquetry.connect.commit.ClaimLostException;
import io.parquetry.connect.storage.PermanentStoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When one partition claims again after a failure, and when it gives up. */
final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final long FIRST_DELAY_MS = 200;
  private static final long LONGEST_DELAY_MS = 10_000;
  private static final long WARNING_INTERVAL_MS = 60_000;

  private final TopicPartition partition;
  private final Duration timeout;
  private final RandomGenerator random;
  private long delay;
  private long failingSince;
  private long nextWarningAt;
  private long nextTryAt;

  Retries(TopicPartition partition, Duration timeout, RandomGenerator random) {
    this.partition = partition;
    this.timeout = timeout;
    this.random = random;
  }

  /** Sets the time of the next try, or throws if there is to be none. */
  void failed(IOException cause, long now) {
    if (cause instanceof PermanentStoreException permanent) {
      throw new ConnectException(
          "%s cannot be written; check %s. %s"
              .formatted(partition, permanent.key(), cause.getMessage()),
          cause);
    }
    if (delay == 0) {
      failingSince = now;
    }
    if (now - failingSince >= timeout.toMillis()) {
      throw new ConnectException(
          "%s has not been written for %d s, which is past storage.retry.timeout. No record is lost: mend the cause and restart the task. The last failure: %s"
              .formatted(partition, (now - failingSince) / 1000, cause),
          cause);
    }
    delay = Math.min(Math.max(FIRST_DELAY_MS, 2 * delay), LONGEST_DELAY_MS);
    nextTryAt = now + random.nextLong(delay / 2, delay);
    if (cause instanceof ClaimLostException) {
      LOG.info("{} will be claimed again: {}", partition, cause.getMessage());
    } else if (now >= nextWarningAt) {
      nextWarningAt = now + WARNING_INTERVAL_MS;
      LOG.warn("{} is paused, and will be read again from Kafka: {}", partition, cause.toString());
    }
    LOG.debug("{} failed", partition, cause);
  }

  boolean isDue(long now) {
    return now >= nextTryAt;
  }

  void succeeded() {
    delay = 0;
  }
}
