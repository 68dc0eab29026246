package io.parquetry.stack;

import org.testcontainers.kafka.KafkaContainer;

/**
 * The shared broker of the {@code testcontainers} profile. Testcontainers removes it when the JVM
 * ends.
 */
final class ContainerBroker {
  private ContainerBroker() {}

  static Broker start() {
    KafkaContainer container =
        new KafkaContainer("apache/kafka:" + Broker.KAFKA_VERSION)
            .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
            .withEnv("KAFKA_LOG_RETENTION_MS", "-1");
    container.start();
    return new Broker(container.getBootstrapServers(), container::stop);
  }
}
