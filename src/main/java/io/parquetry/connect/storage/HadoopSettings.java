package io.parquetry.connect.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * What Hadoop's client is told.
 *
 * @param properties win over the files, and may hold secrets
 */
public record HadoopSettings(
    List<Path> files, Map<String, String> properties, @Nullable Keytab keytab) {

  public static final HadoopSettings DEFAULT = new HadoopSettings(List.of(), Map.of(), null);

  /** From weakest to strongest: Hadoop's defaults, a store's own, the files, the properties. */
  public Configuration load(Map<String, String> defaults) throws PermanentStoreException {
    Configuration conf = new Configuration();
    conf.setClassLoader(HadoopSettings.class.getClassLoader());
    defaults.forEach(conf::set);
    for (Path file : files) {
      Configuration part = new Configuration(false);
      try {
        part.addResource(Files.newInputStream(file), file.toString());
        part.forEach(property -> conf.set(property.getKey(), property.getValue()));
      } catch (IOException | RuntimeException e) {
        throw new PermanentStoreException(
            Setting.HADOOP_FILES,
            "Cannot read " + file + " as a Hadoop XML file. Check " + Setting.HADOOP_FILES + ".",
            null);
      }
    }
    properties.forEach(conf::set);
    return conf;
  }

  /** Hadoop has refused its configuration. */
  public PermanentStoreException refused(Exception cause) {
    String reason = String.valueOf(cause.getMessage());
    String key =
        properties.keySet().stream()
            .filter(reason::contains)
            .max(Comparator.comparingInt(String::length))
            .map(name -> Setting.HADOOP_PREFIX + name)
            .orElse(files.isEmpty() ? Setting.URL : Setting.HADOOP_FILES);
    return new PermanentStoreException(
        key,
        "Hadoop refuses its settings. Check hadoop.conf.* and hadoop.config.files. " + reason,
        cause);
  }

  @Override
  public String toString() {
    return "HadoopSettings[files=" + files + ", properties=" + properties.keySet() + "]";
  }

  /** A Kerberos principal and the file that holds its keys. */
  public record Keytab(String principal, Path file) {}
}
