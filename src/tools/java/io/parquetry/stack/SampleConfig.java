package io.parquetry.stack;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A connector config from {@code config/}: the body of a REST request, or a standalone worker's
 * file.
 */
public record SampleConfig(String name, Map<String, String> config) {

  /** The sample of this file name. */
  public static SampleConfig named(String fileName) {
    return read(Project.path("config").resolve(fileName));
  }

  public static SampleConfig read(Path file) {
    if (file.toString().endsWith(".properties")) {
      Map<String, String> config = PropertyFiles.read(file);
      return new SampleConfig(Objects.requireNonNull(config.remove("name"), "name"), config);
    }
    return Wait.on(() -> new ObjectMapper().readValue(file.toFile(), SampleConfig.class));
  }

  public SampleConfig with(String key, String value) {
    Map<String, String> changed = new LinkedHashMap<>(config);
    changed.put(key, value);
    return new SampleConfig(name, changed);
  }
}
