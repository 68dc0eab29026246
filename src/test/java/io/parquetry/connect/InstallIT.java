package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetry.stack.Broker;
import io.parquetry.stack.ClassPath;
import io.parquetry.stack.ConnectClient;
import io.parquetry.stack.FileTrees;
import io.parquetry.stack.Jdks;
import io.parquetry.stack.Jvm;
import io.parquetry.stack.PropertyFiles;
import io.parquetry.stack.S3Server;
import io.parquetry.stack.SharedStack;
import io.parquetry.stack.Wait;
import io.parquetry.stack.Worker;
import io.parquetry.stack.WorkerBuilder;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The unpacked zip in stock workers. Every pair of Kafka release, mode and JDK is covered. A worker
 * takes seconds to start, so one test makes all the checks on it.
 */
class InstallIT {
  private static final Pattern DELEGATED = Pattern.compile("Class '([\\w.$]+)' not found");

  /**
   * Kafka, and the log that commons-logging looks for. It does with slf4j where there is no Log4j.
   */
  private static final Pattern WORKERS_OWN =
      Pattern.compile("org\\.apache\\.(kafka|logging\\.log4j)\\.");

  private final Broker broker = SharedStack.broker();

  @TempDir Path directory;

  @ParameterizedTest(name = "Kafka {0}, {1}, {2} JDK")
  @CsvSource({
    "4.4.0, distributed, this",
    "4.4.0, standalone, other",
    "3.9.2, distributed, other",
    "3.9.2, standalone, this"
  })
  void thePluginDoesItsJobs(String kafka, String mode, String jdk) throws IOException {
    Optional<Path> home = jdk.equals("this") ? Optional.of(Jvm.stock().home()) : Jdks.other();
    assumeTrue(
        home.isPresent(), "No JDK of another release was found. Set OTHER_JAVA_HOME to one.");
    String name = "install-" + kafka + "-" + mode;
    broker.createTopic(name, 1);
    Map<String, String> sink = Orders.sink(name, directory);
    boolean standalone = mode.equals("standalone");
    WorkerBuilder builder =
        standalone
            ? Worker.standalone(
                broker, PropertyFiles.write(directory.resolve("sink.properties"), sink))
            : Worker.distributed(broker);
    builder
        .kafka(kafka)
        .jvm(
            Jvm.quick()
                .at(home.orElseThrow())
                .with("--enable-native-access=ALL-UNNAMED", "-Dplugin.loader.log.level=TRACE"))
        // The worker then never wakes an idle task, so the task must see to its own interval.
        .set("offset.flush.interval.ms", "3600000");

    try (Worker worker = builder.start()) {
      if (!standalone) {
        worker.rest().create(name, sink);
      }
      threeRecordsThenSilenceGiveAFile(name, worker.rest());
      jsonGoesToS3AndComesBack(name + "-s3", worker.rest());
      List<String> log = worker.process().log().lines().toList();
      nothingIsBorrowed(log, WorkerBuilder.classPath(kafka));
      theLogIsQuiet(log);
    }
  }

  private void threeRecordsThenSilenceGiveAFile(String name, ConnectClient rest) {
    broker.send(name, Orders.range(0, 3));
    rest.await(name, "a file", () -> !FileTrees.dataFiles(directory.resolve(name)).isEmpty());
    assertThat(Orders.ids(directory)).containsExactly(0L, 1L, 2L);
  }

  private void jsonGoesToS3AndComesBack(String name, ConnectClient rest) throws IOException {
    S3Server s3 = S3Server.shared();
    String bucket = s3.newBucket();
    String message = "{\"user\": \"Zoë\", \"tags\": [\"a\", null], \"clicks\": 3}";
    broker.createTopic(name, 1);
    broker.sendText(name, message);
    Map<String, String> sink = Orders.sink(name, directory);
    sink.putAll(s3.settings(bucket));
    sink.putAll(
        Map.of(
            "input.format",
            "json",
            "parquet.compression",
            "zstd",
            "rollover.records",
            "1",
            "value.converter",
            "org.apache.kafka.connect.converters.ByteArrayConverter"));
    rest.create(name, sink);
    rest.await(name, "the commit", () -> broker.hasCaughtUp("connect-" + name, name));

    String back = name + "-back";
    broker.createTopic(back, 1);
    Map<String, String> source = s3.settings(bucket);
    source.putAll(
        Map.of(
            "connector.class",
            ParquetSourceConnector.class.getName(),
            "topic",
            back,
            "columns",
            "user,tags,clicks",
            "value.converter",
            "org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable",
            "false"));
    rest.create(back, source);
    ObjectMapper json = new ObjectMapper();
    assertThat((Object) json.readTree(broker.read(back, 1).get(0).value()))
        .isEqualTo(json.readTree(message));
  }

  /**
   * A class that the plugin lacks comes from the worker if the worker has it, which hides the gap.
   */
  private static void nothingIsBorrowed(List<String> log, ClassPath workerJars) throws IOException {
    Set<String> lacking =
        log.stream()
            .map(DELEGATED::matcher)
            .filter(Matcher::find)
            .map(match -> match.group(1))
            .collect(Collectors.toCollection(TreeSet::new));
    // Libraries probe for optional classes, so an empty set means that the trace is not on.
    assertThat(lacking).isNotEmpty();
    URL[] urls =
        workerJars.entries().stream()
            .map(jar -> Wait.on(() -> jar.toUri().toURL()))
            .toArray(URL[]::new);
    try (URLClassLoader worker = new URLClassLoader(urls, null)) {
      assertThat(lacking)
          .filteredOn(type -> !WORKERS_OWN.matcher(type).lookingAt())
          .filteredOn(type -> worker.findResource(type.replace('.', '/') + ".class") != null)
          .as("borrowed")
          .isEmpty();
    }
  }

  private static void theLogIsQuiet(List<String> log) {
    assertThat(log)
        .filteredOn(
            line ->
                !line.matches(
                    "\\S+ (\\w+ org\\.(apache\\.kafka|eclipse\\.jetty)|INFO io\\.parquetry)\\..*"))
        .as("lines that are neither the worker's nor our own at INFO")
        .isEmpty();
  }
}
