package io.parquetry.stack;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The jars of one server, apart from the project's own. A pom under {@code src/tools/stacks} names
 * them. Maven resolves it once, and the result is kept for as long as the pom stays the same.
 */
public record ClassPath(List<Path> entries) {
  private static final String RESOLVE =
      "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath";

  /** The run-time jars of {@code src/tools/stacks/STACK.xml}. */
  public static ClassPath of(String stack) {
    return of(stack, Map.of());
  }

  /** As {@link #of(String)}, with values for the properties that the pom uses. */
  public static synchronized ClassPath of(String stack, Map<String, String> properties) {
    return Wait.on(() -> cached(stack, new TreeMap<>(properties)));
  }

  /** The value for {@code java -cp}. */
  public String argument() {
    return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString().substring(0, 8);
  }

  private static ClassPath cached(String stack, Map<String, String> properties) throws IOException {
    Path pom = Project.path("src/tools/stacks/" + stack + ".xml");
    Path file =
        Project.cache()
            .resolve(stack + "-" + digest(Files.readString(pom) + properties) + ".classpath");
    if (!Files.exists(file) || !read(file).entries.stream().allMatch(Files::exists)) {
      Path directory = Project.newWorkDirectory("resolve-" + stack);
      Path output = directory.resolve("classpath");
      List<String> command =
          new ArrayList<>(
              List.of(
                  "mvn",
                  "-B",
                  "-q",
                  "-f",
                  pom.toString(),
                  RESOLVE,
                  "-DincludeScope=runtime",
                  "-Dmdep.outputFile=" + output));
      properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
      ChildProcess.start("maven", directory, command).awaitSuccess();
      Files.move(output, file, StandardCopyOption.REPLACE_EXISTING);
    }
    return read(file);
  }

  private static ClassPath read(Path file) throws IOException {
    return new ClassPath(
        Stream.of(Files.readString(file).strip().split(File.pathSeparator)).map(Path::of).toList());
  }
}
