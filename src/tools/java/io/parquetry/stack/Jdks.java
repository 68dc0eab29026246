package io.parquetry.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The JDKs on this machine. */
public final class Jdks {
  private static final int OLDEST_SUPPORTED = 17;

  private Jdks() {}

  /**
   * A JDK of another release than the running one: the one that {@code OTHER_JAVA_HOME} names, else
   * the newest that is installed beside the running one.
   */
  public static Optional<Path> other() {
    String named = System.getenv("OTHER_JAVA_HOME");
    if (named != null) {
      return Optional.of(Path.of(named));
    }
    try (Stream<Path> siblings = Files.list(Jvm.stock().home().getParent())) {
      return siblings
          .filter(
              home ->
                  release(home) >= OLDEST_SUPPORTED && release(home) != Runtime.version().feature())
          .max(Comparator.comparingInt(Jdks::release));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Such as 17, or 0 if the directory holds no JDK. */
  public static int release(Path home) {
    Path file = home.resolve("release");
    if (!Files.isRegularFile(file) || !Files.isExecutable(home.resolve("bin/java"))) {
      return 0;
    }
    Matcher number =
        Pattern.compile("\\d+").matcher(PropertyFiles.read(file).getOrDefault("JAVA_VERSION", ""));
    return number.find() ? Integer.parseInt(number.group()) : 0;
  }
}
