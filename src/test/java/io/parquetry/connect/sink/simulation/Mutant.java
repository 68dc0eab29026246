package io.parquetry.connect.sink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The project's classes, loaded afresh, with one piece of one source file replaced. */
final class Mutant extends ClassLoader {
  private static final Path SOURCES = Path.of("src/main/java/io/parquetry/connect");

  private final Path directory;

  /** Compiles the changed source into an empty directory. White space does not count in a match. */
  Mutant(Path directory, String sourceFile, String original, String replacement)
      throws IOException {
    super(Mutant.class.getClassLoader());
    this.directory = directory;
    String source = Files.readString(SOURCES.resolve(sourceFile));
    Pattern piece =
        Pattern.compile(
            Stream.of(original.split(" ")).map(Pattern::quote).collect(Collectors.joining("\\s+")));
    assertThat(piece.matcher(source).results())
        .as("places in %s that read: %s", sourceFile, original)
        .hasSize(1);
    Path changed = directory.resolve(Path.of(sourceFile).getFileName());
    Files.writeString(
        changed, piece.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement)));
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                messages,
                messages,
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                directory.toString(),
                changed.toString());
    assertThat(status).as(messages.toString(StandardCharsets.UTF_8)).isZero();
  }

  /** Runs a test method against the changed code, and returns its failure or null. */
  Throwable failureOf(String testClass, String testMethod) throws ReflectiveOperationException {
    Constructor<?> constructor = loadClass(testClass).getDeclaredConstructor();
    Method method = constructor.getDeclaringClass().getDeclaredMethod(testMethod);
    constructor.setAccessible(true);
    method.setAccessible(true);
    try {
      method.invoke(constructor.newInstance());
      return null;
    } catch (InvocationTargetException e) {
      return e.getCause();
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("io.parquetry.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    String file = name.replace('.', '/') + ".class";
    Path changed = directory.resolve(file);
    try (InputStream code =
        Files.exists(changed) ? Files.newInputStream(changed) : getResourceAsStream(file)) {
      if (code == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = code.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
