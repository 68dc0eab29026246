package io.parquetry.bench.worker;

import io.parquetry.stack.ClassPath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** A sink that does nothing, to show what the worker itself costs. */
public final class IdleSink extends SinkConnector {
  /** The setting that says after how many records to ask for a commit. */
  public static final String RECORDS = "records";

  private Map<String, String> settings;

  /** Packs this connector as a plugin. */
  public static ClassPath plugin(Path directory) throws IOException {
    Path jar = directory.resolve("idle-sink.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("META-INF/services/" + SinkConnector.class.getName()));
      out.write(IdleSink.class.getName().getBytes(StandardCharsets.UTF_8));
      for (Class<?> type : List.of(IdleSink.class, IdleTask.class)) {
        String name = type.getName().replace('.', '/') + ".class";
        out.putNextEntry(new JarEntry(name));
        try (InputStream in = type.getResourceAsStream("/" + name)) {
          in.transferTo(out);
        }
      }
    }
    return new ClassPath(List.of(jar));
  }

  @Override
  public void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return IdleTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public String version() {
    return "1";
  }

  /** Counts records. */
  public static final class IdleTask extends SinkTask {
    private long left;

    @Override
    public void start(Map<String, String> settings) {
      left = Long.parseLong(settings.get(RECORDS));
    }

    @Override
    public void put(Collection<SinkRecord> records) {
      left -= records.size();
      if (left == 0 && !records.isEmpty()) {
        context.requestCommit();
      }
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }
}
