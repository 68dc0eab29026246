package io.parquetry.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Lays out a one-node cluster on disk and starts its process. */
final class BrokerLaunch {
  private static final String CLUSTER_ID = "UGFycXVldHJ5LWxvY2FsMQ";

  private BrokerLaunch() {}

  static Broker start(Jvm jvm) {
    int port = Ports.free();
    ClassPath classPath =
        ClassPath.of("kafka-broker", Map.of("kafka.version", Broker.KAFKA_VERSION));
    Path directory = Project.newWorkDirectory("broker");
    String controller = Ports.HOST + ":" + Ports.free();
    Map<String, String> settings = PropertyFiles.defaults("broker");
    settings.put(
        "listeners", "PLAINTEXT://" + Ports.HOST + ":" + port + ",CONTROLLER://" + controller);
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("message.max.bytes", Integer.toString(Broker.MAX_MESSAGE_BYTES));
    settings.put("log.dirs", directory.resolve("data").toString());
    String config =
        PropertyFiles.write(directory.resolve("broker.properties"), settings).toString();
    Jvm quiet =
        jvm.with(
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Dorg.slf4j.simpleLogger.showDateTime=true");
    try {
      // Formatting takes seconds, and its result names no port or path, so it is done once.
      Path formatted = Project.cache().resolve("broker-data-" + Broker.KAFKA_VERSION);
      if (Files.exists(formatted)) {
        FileTrees.copy(formatted, directory.resolve("data"));
      } else {
        ChildProcess.start(
                "format",
                directory,
                quiet.command(
                    classPath, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", config))
            .awaitSuccess();
        FileTrees.copy(directory.resolve("data"), directory.resolve("formatted"));
        Files.move(directory.resolve("formatted"), formatted);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ChildProcess process =
        ChildProcess.start("broker", directory, quiet.command(classPath, "kafka.Kafka", config))
            .awaitReady(() -> Ports.isOpen(port));
    return new Broker(
        Ports.HOST + ":" + port,
        () -> {
          process.kill();
          // A benchmark's topics take gigabytes. The log stays.
          FileTrees.delete(directory.resolve("data"));
        });
  }
}
