package io.parquetry.connect.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Hadoop's client is told.
 *
 * @param properties win over the files, and may hold secrets
 */
public record HadoopSettings(
    List<Path> files, Map<String, String> properties, @Nullable Keytab keytab) {

  public static final HadoopSettings DEFAULT = new HadoopSettings(List.of(), Map.of(), null);

  @Override
  public String toString() {
    return "HadoopSettings[files=" + files + ", properties=" + properties.keySet() + "]";
  }

  /** A Kerberos principal and the file that holds its keys. */
  public record Keytab(String principal, Path file) {}
}
