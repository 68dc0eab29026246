package io.parquetry.bench.worker;

import io.parquetry.bench.Side;
import io.parquetry.stack.Wait;
import io.parquetry.stack.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** A connector in a real worker, from its creation until it has landed a whole topic. */
public final class ConnectorSide implements Side {
  private static final AtomicInteger RUNS = new AtomicInteger();

  /** Asking the worker how its task is costs it CPU time, so that is rare. */
  private static final int POLLS_PER_STATUS = 50;

  private final Worker worker;
  private final Function<Path, Map<String, String>> settings;
  private final BiPredicate<String, Path> landed;
  private String name;
  private int polls;

  /**
   * Takes the connector's settings for a run's directory, and the test for the end of the run,
   * given the connector's name and that directory.
   */
  public ConnectorSide(
      Worker worker,
      Function<Path, Map<String, String>> settings,
      BiPredicate<String, Path> landed) {
    this.worker = worker;
    this.settings = settings;
    this.landed = landed;
  }

  @Override
  public void run(Path directory) {
    name = "run-" + RUNS.incrementAndGet();
    worker.rest().require("PUT", "/connectors/" + name + "/config", settings.apply(directory));
    Wait.until(name + " to land its topic", Duration.ofMinutes(20), () -> hasLanded(directory));
  }

  private boolean hasLanded(Path directory) {
    Optional<String> failure =
        ++polls % POLLS_PER_STATUS == 0 ? worker.rest().failure(name) : Optional.empty();
    if (failure.isPresent()) {
      throw new IllegalStateException(name + " failed: " + failure.get());
    }
    return landed.test(name, directory);
  }

  @Override
  public void finish(Path directory) {
    worker.rest().require("PUT", "/connectors/" + name + "/stop", null);
    worker.rest().awaitState(name, "STOPPED");
    worker.rest().delete(name);
  }
}
