package io.parquetry.connect.source.find;

import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StorePaths;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the files of {@code source.path} by listing alone: it makes no request for each file. */
public final class FileFinder {
  /** Up to this many known names are visited without listing the directory that holds them. */
  private static final int FEW = 8;

  /** From this many directories on, one flat listing of their parent takes fewer requests. */
  private static final int MANY = 64;

  private final Store store;
  private final SourcePath path;
  private final ZoneId zone;

  public FileFinder(Store store, SourcePath path, ZoneId zone) {
    this.store = store;
    this.path = path;
    this.zone = zone;
  }

  /** Finds the files of all times. */
  public void findAll(Consumer<FoundFile> found) throws IOException {
    visit(
        "",
        new Matches(List.of(new Matches.Rest(SourcePath.levels(path.atAnyTime()), Instant.EPOCH))),
        found);
  }

  /**
   * Finds the files of the time partitions that start in a range.
   *
   * @param withCurrent whether to add the partition that is under way at the start of the range
   */
  public void find(TimeRange range, boolean withCurrent, Consumer<FoundFile> found)
      throws IOException {
    Map<String, Matches.Rest> globs = new LinkedHashMap<>();
    ZonedDateTime from = range.from().atZone(zone);
    String previous = withCurrent ? null : path.at(from.minusNanos(1));
    for (ZonedDateTime time = startOfPartition(from);
        time.toInstant().isBefore(range.to());
        time = startOfPartition(time.plus(1, path.unit()), time)) {
      String glob = path.at(time);
      if (!glob.equals(previous)) {
        globs.putIfAbsent(glob, new Matches.Rest(SourcePath.levels(glob), time.toInstant()));
      }
      previous = glob;
    }
    if (range.from().isBefore(range.to())) {
      visit("", new Matches(globs.values()), found);
    }
  }

  /** A change of the clocks can move a step off the start of its partition, but never back. */
  private ZonedDateTime startOfPartition(ZonedDateTime time, ZonedDateTime before) {
    ZonedDateTime start = startOfPartition(time);
    return start.isAfter(before) ? start : time;
  }

  private ZonedDateTime startOfPartition(ZonedDateTime time) {
    return switch (path.unit()) {
      case YEARS -> time.withDayOfYear(1).truncatedTo(ChronoUnit.DAYS);
      case MONTHS -> time.withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS);
      default -> time.truncatedTo(path.unit());
    };
  }

  private void visit(String directory, Matches matches, Consumer<FoundFile> found)
      throws IOException {
    if (matches.spansLevels()) {
      walk(directory, matches, found);
      return;
    }
    Optional<Set<String>> names = matches.plainNames().filter(plain -> plain.size() <= FEW);
    if (names.isPresent()) {
      for (String name : names.get()) {
        visitByName(directory, name, matches, found);
      }
      return;
    }
    List<StoredFile> entries = store.list(directory);
    List<StoredFile> directories =
        entries.stream()
            .filter(entry -> entry.directory() && !matches.enter(entry.name()).isDead())
            .toList();
    if (directories.size() >= Math.max(MANY, entries.size() / FEW)) {
      walk(directory, matches, found);
      return;
    }
    entries.stream()
        .filter(entry -> !entry.directory())
        .forEach(file -> offer(file, matches, found));
    for (StoredFile child : directories) {
      visit(child.path(), matches.enter(child.name()), found);
    }
  }

  private void visitByName(
      String directory, String name, Matches matches, Consumer<FoundFile> found)
      throws IOException {
    String child = StorePaths.join(directory, name);
    Optional<StoredFile> file =
        matches.timeOfFile(name).isPresent()
            ? store.find(child).filter(entry -> !entry.directory())
            : Optional.empty();
    if (file.isPresent()) {
      offer(file.get(), matches, found);
    } else {
      visit(child, matches.enter(name), found);
    }
  }

  private void walk(String directory, Matches matches, Consumer<FoundFile> found)
      throws IOException {
    int start = directory.isEmpty() ? 0 : directory.length() + 1;
    store.walk(
        directory,
        name -> !Glob.isHidden(name, true),
        file -> {
          Matches state = matches;
          String[] levels = file.path().substring(start).split("/", -1);
          for (int i = 0; i < levels.length - 1; i++) {
            state = state.enter(levels[i]);
          }
          offer(file, state, found);
        });
  }

  private static void offer(StoredFile file, Matches matches, Consumer<FoundFile> found) {
    matches.timeOfFile(file.name()).ifPresent(time -> found.accept(new FoundFile(file, time)));
  }
}
