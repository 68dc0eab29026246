package io.parquetry.connect.sink.files;

import io.parquetry.connect.commit.Staging;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * What the pool knows of one claim: where it stages, and whether it has ended. After the first
 * failure, or a discard, no more of its work is done.
 */
final class ClaimState {
  private final Staging staging;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  ClaimState(Staging staging) {
    this.staging = staging;
  }

  Staging staging() {
    return staging;
  }

  void fail(Throwable cause) {
    failure.compareAndSet(
        null, cause instanceof UncheckedIOException unchecked ? unchecked.getCause() : cause);
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  /** Throws what went wrong in the background, if anything did. */
  void check() throws IOException {
    Throwable cause = failure.get();
    if (cause instanceof IOException storage) {
      throw storage;
    } else if (cause != null) {
      throw new ConnectException("A file could not be encoded: " + cause, cause);
    }
  }
}
