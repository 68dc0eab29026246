package io.parquetry.connect.sink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.connect.errors.ConnectException;

/** Carries an {@link IOException} through a {@link CompletableFuture} and out again. */
final class Background {
  private Background() {}

  /** Runs blocking work inside a stage of a future. */
  static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }

  /**
   * The result of work that has ended.
   *
   * @throws IOException if a retry may help
   * @throws ConnectException if it failed in any other way
   */
  static <T> T result(CompletableFuture<T> ended) throws IOException {
    try {
      return ended.join();
    } catch (CompletionException e) {
      Throwable cause =
          e.getCause() instanceof UncheckedIOException io ? io.getCause() : e.getCause();
      if (cause instanceof IOException io) {
        throw io;
      }
      if (cause instanceof ConnectException failure) {
        throw failure;
      }
      throw new ConnectException("Writing failed: " + cause, cause);
    }
  }
}
