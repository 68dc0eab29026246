package io.parquetry.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Places in the checkout. Tests and scripts run with the checkout as their working directory. */
public final class Project {
  private Project() {}

  public static Path path(String relative) {
    return Path.of(relative).toAbsolutePath();
  }

  /** A new directory for one server's data and log. It outlives the run, for a look at the log. */
  public static Path newWorkDirectory(String name) {
    try {
      return Files.createTempDirectory(Files.createDirectories(path("target/servers")), name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Where things that are slow to make are kept from run to run. */
  static Path cache() throws IOException {
    return Files.createDirectories(path("target/stacks"));
  }
}
