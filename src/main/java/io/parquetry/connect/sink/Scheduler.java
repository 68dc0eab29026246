package io.parquetry.connect.sink;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/** A task's threads, time and chance: all that would make two runs of it differ. */
public interface Scheduler {

  /** Runs claims and commits, which block on the store. */
  Executor commits();

  /** Runs requests for single files on behalf of a commit. */
  Executor requests();

  /** Milliseconds on a clock that never goes back and starts at or above zero. */
  long now();

  /** Safe for several threads. */
  RandomGenerator random();

  /** Waits until the work has ended, in whichever way, or until the limit has passed. */
  void await(Future<?> work, Duration limit);
}
