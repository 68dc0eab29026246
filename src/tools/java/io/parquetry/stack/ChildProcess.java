package io.parquetry.stack;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A program whose output goes to a log file, and which ends at the latest when this JVM does. */
public final class ChildProcess implements AutoCloseable {
  private static final int TAIL_LINES = 40;
  private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();

  private static boolean ending;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(ChildProcess::killAll));
  }

  private final String name;
  private final Path logFile;
  private final Process process;

  private ChildProcess(String name, Path logFile, Process process) {
    this.name = name;
    this.logFile = logFile;
    this.process = process;
  }

  /** Kills every program that still runs, and lets no other start. For the end of this JVM. */
  public static synchronized void killAll() {
    ending = true;
    RUNNING.forEach(ChildProcess::kill);
  }

  public static ChildProcess start(String name, Path directory, List<String> command) {
    return start(name, directory, command, Map.of());
  }

  /** Starts the command in the directory, and appends its output to {@code name.log} there. */
  public static synchronized ChildProcess start(
      String name, Path directory, List<String> command, Map<String, String> environment) {
    if (ending) {
      throw new IllegalStateException(name + " was not started, because this JVM is ending.");
    }
    Path logFile = directory.resolve(name + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().putAll(environment);
    ChildProcess child = new ChildProcess(name, logFile, Wait.on(builder::start));
    RUNNING.add(child);
    return child;
  }

  /**
   * Waits for the condition. Fails with the end of the log if the program exits or takes too long.
   */
  public ChildProcess awaitReady(BooleanSupplier ready) {
    try {
      Wait.until(name, () -> !process.isAlive() || ready.getAsBoolean());
    } catch (IllegalStateException e) {
      kill();
      throw new IllegalStateException(report("did not become ready"), e);
    }
    if (!process.isAlive()) {
      throw new IllegalStateException(report("exited with status " + process.exitValue()));
    }
    return this;
  }

  /** Waits for the program's end, and fails with the end of the log unless its status is 0. */
  public ChildProcess awaitSuccess() {
    int status = awaitExit();
    if (status != 0) {
      throw new IllegalStateException(report("exited with status " + status));
    }
    return this;
  }

  public int awaitExit() {
    int status = Wait.on(process::waitFor);
    RUNNING.remove(this);
    return status;
  }

  /** Asks the program to shut down (SIGTERM), and kills it if it has not after 30 seconds. */
  public void stop() {
    process.destroy();
    Wait.on(() -> process.waitFor(30, TimeUnit.SECONDS));
    kill();
  }

  /** {@code kill -9}, of the program and of whatever it started. */
  public void kill() {
    List<ProcessHandle> descendants =
        process.isAlive() ? process.descendants().toList() : List.of();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    awaitExit();
  }

  /** Freezes the program (SIGSTOP), as a long garbage collection would. */
  public void pause() {
    signal("STOP");
  }

  public void resume() {
    signal("CONT");
  }

  public void signal(String signal) {
    // The shell's kill is there on machines that lack the program of that name.
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + pid());
    if (Wait.on(() -> kill.start().waitFor()) != 0) {
      throw new IllegalStateException(report("could not be sent SIG" + signal));
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** The CPU time that the running program has used so far. */
  public Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  public Path logFile() {
    return logFile;
  }

  public String log() {
    return new String(Wait.on(() -> Files.readAllBytes(logFile)), StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    kill();
  }

  private String report(String event) {
    List<String> lines = log().lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return name + " " + event + ". The end of " + logFile + ":\n" + String.join("\n", tail);
  }
}
