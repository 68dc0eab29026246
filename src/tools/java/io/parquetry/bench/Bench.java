package io.parquetry.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** One run of a suite: its options, its directory and its verdicts. */
public final class Bench {
  private final Path directory;
  private final int repeats;
  private final double scale;
  private final String only;
  private boolean allMet = true;

  Bench(Path directory, int repeats, double scale, String only) {
    this.directory = directory;
    this.repeats = repeats;
    this.scale = scale;
    this.only = only;
  }

  /** A number of records, after {@code --scale}. */
  public int scaled(int records) {
    return (int) Math.max(1, Math.round(records * scale));
  }

  /** Whether {@code --only} lets this part run. Ask before making its input. */
  public boolean wants(String title) {
    return title.toLowerCase(Locale.ROOT).contains(only.toLowerCase(Locale.ROOT));
  }

  /** Sides that do the same work on this many records. */
  public Race race(String title, long records) {
    return new Race(this, title, records, repeats);
  }

  /** An empty directory, which goes when the suite ends. */
  public Path newDirectory() throws IOException {
    return Files.createTempDirectory(Files.createDirectories(directory), "run-");
  }

  public void atLeast(String what, double ratio, double target) {
    verdict(
        what,
        String.format(Locale.ROOT, "%.2f, target at least %.2f", ratio, target),
        ratio >= target);
  }

  public void atMost(String what, double ratio, double target) {
    verdict(
        what,
        String.format(Locale.ROOT, "%.3f, target at most %.2f", ratio, target),
        ratio <= target);
  }

  /** Reports a target that is not a ratio. */
  public void verdict(String what, String found, boolean met) {
    allMet &= met;
    System.out.printf("  %-6s  %s: %s%n", met ? "met" : "MISSED", what, found);
  }

  boolean allMet() {
    return allMet;
  }
}
