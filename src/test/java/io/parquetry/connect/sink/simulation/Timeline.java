package io.parquetry.connect.sink.simulation;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Runs jobs one at a time, in the order of a made-up clock. A job that sleeps keeps its thread and
 * another thread carries on, so blocking code can be held at any point and a seed replays exactly.
 */
final class Timeline {
  private static final ExecutorService CARRIERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "simulation");
            thread.setDaemon(true);
            return thread;
          });

  /** A JVM. While it is frozen none of its jobs run; once it is dead they have no effect. */
  static final class Node {
    long frozenUntil;
    boolean dead;
  }

  private record Event(long time, long order, Node node, Runnable job, Semaphore sleeper) {}

  private final Queue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
  private final Node outside = new Node();
  private long now;
  private long order;
  private BooleanSupplier done;
  private CompletableFuture<Void> stopped;

  long now() {
    return now;
  }

  /** Lets time pass with nothing running, as if every JVM had stood still. */
  void skip(Duration time) {
    now += time.toMillis();
  }

  void after(long delay, Runnable job) {
    after(delay, outside, job);
  }

  void after(long delay, Node node, Runnable job) {
    events.add(new Event(now + delay, order++, node, job, null));
  }

  /** Forgets the jobs that have not started. */
  void clearPlans() {
    events.removeIf(event -> event.sleeper() == null);
  }

  /** Holds the job that calls it, and for longer if its node is frozen. */
  void sleep(Node node, long delay) {
    Semaphore sleeper = new Semaphore(0);
    events.add(new Event(now + delay, order++, node, null, sleeper));
    CARRIERS.execute(this::carry);
    sleeper.acquireUninterruptibly();
  }

  /** Runs jobs until the condition holds or none is left, and throws what a job throws. */
  void runUntil(BooleanSupplier condition) {
    done = condition;
    stopped = new CompletableFuture<>();
    CARRIERS.execute(this::carry);
    try {
      stopped.join();
    } catch (CompletionException e) {
      throw new AssertionError(e.getCause().getMessage(), e.getCause());
    }
  }

  private void carry() {
    try {
      while (!events.isEmpty() && !done.getAsBoolean()) {
        Event event = events.remove();
        now = Math.max(now, event.time());
        if (event.node().frozenUntil > now) {
          events.add(
              new Event(
                  event.node().frozenUntil, order++, event.node(), event.job(), event.sleeper()));
        } else if (event.sleeper() != null) {
          event.sleeper().release();
          return;
        } else if (!event.node().dead) {
          event.job().run();
        }
      }
      stopped.complete(null);
    } catch (RuntimeException | Error e) {
      stopped.completeExceptionally(e);
    }
  }
}
