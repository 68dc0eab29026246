package io.parquetry.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaFuture;

/** Blocking calls without checked exceptions, for code that can only give up when one fails. */
public final class Wait {
  /** Far more than anything takes on a healthy machine, so that a slow one does not fail. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  private Wait() {}

  public static void until(String what, BooleanSupplier condition) {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        throw new IllegalStateException("Waited " + limit.toSeconds() + " s in vain for " + what);
      }
      sleep(Duration.ofMillis(100));
    }
  }

  /** For a span that is itself the point, such as an outage's. To wait for an event, use until. */
  public static void sleep(Duration span) {
    on(
        () -> {
          Thread.sleep(span.toMillis());
          return true;
        });
  }

  /** The answer to a request of the broker, or nothing if it was an error. */
  static <T> Optional<T> unlessFailed(KafkaFuture<T> answer) {
    return answer
        .toCompletionStage()
        .handle((value, failure) -> Optional.ofNullable(value))
        .toCompletableFuture()
        .join();
  }

  /** The result of a blocking call. */
  public static <T> T on(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
