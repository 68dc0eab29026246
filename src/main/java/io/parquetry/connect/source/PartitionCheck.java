package io.parquetry.connect.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fails a restore whose topic lacks a partition. The worker's producer would wait for that
 * partition for ever, and in silence.
 *
 * <p>Connect does not tell a task where its brokers are. So the admin client takes its settings as
 * the producer does: from the file that the worker was started with, and the connector's overrides.
 */
public final class PartitionCheck implements IntConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCheck.class);
  private static final Pattern WORKER_COMMAND =
      Pattern.compile("org\\.apache\\.kafka\\.connect\\.cli\\.Connect\\w+ (\\S+).*");
  private static final String TIMEOUT_MS = "15000";

  private final String topic;
  private final Map<String, String> connector;
  private int known;

  public PartitionCheck(String topic, Map<String, String> connector) {
    this.topic = topic;
    this.connector = connector;
  }

  @Override
  public void accept(int partition) {
    if (partition < known) {
      return;
    }
    known = count();
    if (partition >= Math.max(1, known)) {
      throw new ConnectException(
          "A record is to be restored to partition "
              + partition
              + " of topic "
              + topic
              + ", which "
              + (known == 0
                  ? "does not exist"
                  : "has only " + known + (known == 1 ? " partition" : " partitions"))
              + ". Give the topic as many partitions as the original had, at least "
              + (partition + 1)
              + ", and restart the task.");
    }
    known = Math.max(1, known);
  }

  private int count() {
    try (Admin admin = Admin.create(clientSettings())) {
      return admin
          .describeTopics(List.of(topic))
          .allTopicNames()
          .get()
          .values()
          .iterator()
          .next()
          .partitions()
          .size();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while looking up topic " + topic, e);
    } catch (ExecutionException | IOException | KafkaException e) {
      // A transform may send the records to another topic.
      if (e.getCause() instanceof UnknownTopicOrPartitionException
          && connector.getOrDefault("transforms", "").isBlank()) {
        String created = connector.getOrDefault("topic.creation.default.partitions", "").strip();
        if (!created.equals("-1")) {
          return created.isEmpty() ? 0 : Integer.parseInt(created);
        }
      }
      LOG.warn(
          "The partitions of topic {} could not be counted ({}). If it has too few, this task will wait for ever. Set producer.override.bootstrap.servers for the count, or producer.override.max.block.ms to end the wait.",
          topic,
          e.getClass().getSimpleName());
      return Integer.MAX_VALUE;
    }
  }

  private Map<String, Object> clientSettings() throws IOException {
    Map<String, String> worker = workerSettings();
    Map<String, Object> settings = new HashMap<>();
    for (Map<String, String> layer :
        List.of(worker, under("producer.", worker), under("producer.override.", connector))) {
      layer.forEach(
          (name, value) -> {
            if (name.matches("(bootstrap|security|sasl|ssl|config\\.providers)(\\..*)?")) {
              settings.put(name, value);
            }
          });
    }
    settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    return settings;
  }

  private static Map<String, String> workerSettings() throws IOException {
    Matcher command = WORKER_COMMAND.matcher(System.getProperty("sun.java.command", ""));
    Properties properties = new Properties();
    if (command.matches() && Files.isReadable(Path.of(command.group(1)))) {
      try (InputStream in = Files.newInputStream(Path.of(command.group(1)))) {
        properties.load(in);
      }
    }
    return properties.stringPropertyNames().stream()
        .collect(Collectors.toMap(name -> name, properties::getProperty));
  }

  private static Map<String, String> under(String prefix, Map<String, String> settings) {
    return settings.entrySet().stream()
        .filter(setting -> setting.getKey().startsWith(prefix) && setting.getValue() != null)
        .collect(
            Collectors.toMap(
                setting -> setting.getKey().substring(prefix.length()), Map.Entry::getValue));
  }
}
