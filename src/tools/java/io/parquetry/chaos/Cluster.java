package io.parquetry.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetry.stack.Broker;
import io.parquetry.stack.ConnectClient;
import io.parquetry.stack.Jvm;
import io.parquetry.stack.Worker;
import io.parquetry.stack.WorkerBuilder;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Two workers that share the connectors, and are quick to give each other up. */
final class Cluster implements AutoCloseable {
  static final Duration SESSION_TIMEOUT = Duration.ofSeconds(2);

  private final List<Worker> workers;
  private CompletableFuture<Void> restart = CompletableFuture.completedFuture(null);
  private Worker survivor;

  Cluster(Broker broker) {
    WorkerBuilder builder = Worker.distributed(broker).jvm(Jvm.quick().heap("512m"));
    for (String client : List.of("", "consumer.")) {
      builder.set(client + "session.timeout.ms", Long.toString(SESSION_TIMEOUT.toMillis()));
      builder.set(client + "heartbeat.interval.ms", "300");
    }
    // A member that dies or freezes in the middle of a rebalance is waited for this long.
    builder.set("rebalance.timeout.ms", "8000").set("consumer.max.poll.interval.ms", "8000");
    workers = List.of(builder.launch(), builder.launch());
    workers.forEach(Worker::awaitReady);
    survivor = workers.get(0);
  }

  /** The REST API of a worker that is up. */
  ConnectClient rest() {
    return survivor.rest();
  }

  boolean isWhole() {
    if (!restart.isDone()) {
      return false;
    }
    restart.join();
    return true;
  }

  List<Worker> running() {
    return isWhole() ? workers : List.of(survivor);
  }

  boolean runsTaskOf(Worker worker, String connector) {
    String id = URI.create(worker.rest().url()).getAuthority();
    for (JsonNode task : rest().status(connector).path("tasks")) {
      if (task.path("worker_id").asText().equals(id)
          && task.path("state").asText().equals("RUNNING")) {
        return true;
      }
    }
    return false;
  }

  /** {@code kill -9}. The worker comes back in the background, while the other carries on. */
  void kill(Worker victim) {
    survivor = workers.get(1 - workers.indexOf(victim));
    victim.process().kill();
    restart =
        CompletableFuture.runAsync(victim::restart, work -> new Thread(work, "restart").start());
  }

  @Override
  public void close() {
    try {
      restart.join();
    } finally {
      workers.forEach(Worker::close);
    }
  }
}
