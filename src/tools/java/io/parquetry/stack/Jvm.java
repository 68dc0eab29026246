package io.parquetry.stack;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A JDK and the flags to start it with. Of two flags for one thing, the later wins. */
public record Jvm(Path home, List<String> flags) {

  /** This JDK with its own defaults, for benchmarks. */
  public static Jvm stock() {
    return new Jvm(Path.of(System.getProperty("java.home")), List.of());
  }

  /** This JDK, set to start fast on few cores at the cost of its top speed. */
  public static Jvm quick() {
    return stock()
        .with("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:NewSize=64m")
        .heap("1g");
  }

  public Jvm heap(String size) {
    return with("-Xmx" + size);
  }

  public Jvm at(Path otherHome) {
    return new Jvm(otherHome, flags);
  }

  public Jvm with(String... more) {
    return new Jvm(home, Stream.concat(flags.stream(), Stream.of(more)).toList());
  }

  public List<String> command(ClassPath classPath, String mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(home.resolve("bin/java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath.argument(), mainClass));
    command.addAll(List.of(arguments));
    return command;
  }
}
