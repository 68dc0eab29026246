package io.parquetry.connect.commit;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes one store request for each of many files side by side, since each may take 50 ms. */
public final class Lanes {
  /** How many requests one caller has under way at most. */
  public static final int WIDTH = 32;

  private final Executor executor;

  Lanes(Executor executor) {
    this.executor = executor;
  }

  interface Request<T> {
    void make(T item) throws IOException;
  }

  /** Waits for all requests, or stops at the first failure. Items of one name keep their order. */
  <T> void forEach(List<T> items, Function<T, String> name, Request<T> request) throws IOException {
    AtomicReference<Exception> failure = new AtomicReference<>();
    CompletableFuture<?>[] lanes =
        items.stream()
            .collect(
                Collectors.groupingBy(item -> Math.floorMod(name.apply(item).hashCode(), WIDTH)))
            .values()
            .stream()
            .map(lane -> CompletableFuture.runAsync(() -> run(lane, request, failure), executor))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(lanes).get();
    } catch (InterruptedException e) {
      failure.compareAndSet(null, new InterruptedIOException("The task is stopping."));
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw new CompletionException(e.getCause());
    }
    if (failure.get() instanceof IOException e) {
      throw e;
    }
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
  }

  private static <T> void run(
      List<T> lane, Request<T> request, AtomicReference<Exception> failure) {
    try {
      for (T item : lane) {
        if (failure.get() == null) {
          request.make(item);
        }
      }
    } catch (IOException | RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }
}
