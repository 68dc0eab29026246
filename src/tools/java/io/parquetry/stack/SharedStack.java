package io.parquetry.stack;

import org.jspecify.annotations.Nullable;

/**
 * The broker and the distributed worker that integration tests share. Each starts at its first use
 * and ends with the JVM. A test names its topics and connectors after itself, deletes its
 * connectors, and starts a worker of its own if it needs to kill or reconfigure one.
 */
public final class SharedStack {
  private static @Nullable Broker broker;
  private static @Nullable Worker worker;

  private SharedStack() {}

  public static synchronized Broker broker() {
    if (broker == null) {
      broker =
          "container".equals(System.getProperty("parquetry.broker"))
              ? ContainerBroker.start()
              : Broker.start();
    }
    return broker;
  }

  public static synchronized Worker worker() {
    if (worker == null) {
      worker = Worker.distributed(broker()).set("exactly.once.source.support", "enabled").start();
    }
    return worker;
  }
}
