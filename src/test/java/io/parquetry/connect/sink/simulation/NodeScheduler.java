package io.parquetry.connect.sink.simulation;

import io.parquetry.connect.sink.Scheduler;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/** A task's threads, clock and randomness, all drawn from the simulation. */
record NodeScheduler(Timeline timeline, Timeline.Node node, RandomGenerator random)
    implements Scheduler {

  @Override
  public Executor commits() {
    return job -> timeline.after(random.nextInt(4), node, job);
  }

  @Override
  public Executor requests() {
    return Runnable::run;
  }

  @Override
  public long now() {
    return timeline.now();
  }

  @Override
  public void await(Future<?> work, Duration limit) {
    long deadline = now() + limit.toMillis();
    for (long pause = 10; !work.isDone() && !node.dead && now() < deadline; pause *= 2) {
      timeline.sleep(node, Math.min(pause, deadline - now()));
    }
  }
}
