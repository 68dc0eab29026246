package io.parquetry.connect.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AdminClientConfig;

/**
 * Connect does not tell a task where its brokers are. So an admin client takes its settings as the
 * producer does: from the file that the worker was started with, and the connector's overrides.
 */
final class AdminSettings {
  private static final Pattern WORKER_COMMAND =
      Pattern.compile("org\\.apache\\.kafka\\.connect\\.cli\\.Connect\\w+ (\\S+).*");
  private static final String TIMEOUT_MS = "15000";

  private AdminSettings() {}

  static Map<String, Object> of(Map<String, String> connector) throws IOException {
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
