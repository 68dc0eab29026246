package io.parquetry.stack;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A stock Connect worker in a process of its own, with the built plugin installed. */
public final class Worker implements AutoCloseable {
  private final Supplier<ChildProcess> launcher;
  private final ConnectClient rest;
  private ChildProcess process;

  Worker(Supplier<ChildProcess> launcher, ConnectClient rest) {
    this.launcher = launcher;
    this.rest = rest;
    this.process = launcher.get();
  }

  public static WorkerBuilder distributed(Broker broker) {
    return new WorkerBuilder(broker, true, List.of());
  }

  /** A standalone worker that runs the connectors of these files from its start. */
  public static WorkerBuilder standalone(Broker broker, Path... connectorFiles) {
    return new WorkerBuilder(broker, false, List.of(connectorFiles));
  }

  public ConnectClient rest() {
    return rest;
  }

  /** The current process: for its log, and to stop, kill, pause or resume it. */
  public ChildProcess process() {
    return process;
  }

  public Worker awaitReady() {
    process.awaitReady(rest::isHealthy);
    return this;
  }

  /**
   * Kills the process if it still runs, and starts another with the same address, settings and log.
   */
  public void restart() {
    process.kill();
    process = launcher.get();
    awaitReady();
  }

  @Override
  public void close() {
    process.kill();
  }
}
