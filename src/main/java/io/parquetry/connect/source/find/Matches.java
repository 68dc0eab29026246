package io.parquetry.connect.source.find;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far a path has come in each of many globs: one for each time partition of a window. A glob
 * that is used up matches all that lies below.
 */
final class Matches {
  /** What is left of one glob. */
  record Rest(List<Glob> levels, Instant time) {
    Rest next() {
      return new Rest(levels.subList(1, levels.size()), time);
    }
  }

  // A name is tried only against the globs that share its start: a day has 1,440 of them.
  private final Map<String, List<Rest>> byPrefix = new HashMap<>();
  private final Set<Integer> prefixLengths = new HashSet<>();
  private final List<Rest> spanning = new ArrayList<>();

  // Files come directory by directory.
  private @Nullable String lastName;
  private @Nullable Matches lastStep;

  Matches(Collection<Rest> globs) {
    globs.forEach(this::add);
  }

  private void add(Rest rest) {
    if (rest.levels().isEmpty()) {
      spanning.add(rest);
    } else if (rest.levels().get(0).spansLevels()) {
      spanning.add(rest);
      add(rest.next());
    } else {
      String prefix = rest.levels().get(0).prefix();
      byPrefix.computeIfAbsent(prefix, unused -> new ArrayList<>()).add(rest);
      prefixLengths.add(prefix.length());
    }
  }

  /** The state one level down, in a directory of this name. */
  Matches enter(String name) {
    if (lastStep == null || !name.equals(lastName)) {
      lastName = name;
      lastStep = step(name, true);
    }
    return lastStep;
  }

  /** If a file of this name is a match, the time of its partition. */
  Optional<Instant> timeOfFile(String name) {
    return step(name, false).spanning.stream()
        .filter(rest -> rest.levels().isEmpty())
        .map(Rest::time)
        .findFirst();
  }

  private Matches step(String name, boolean directory) {
    Set<Rest> next =
        new LinkedHashSet<>(
            spanning.isEmpty() || Glob.isHidden(name, directory) ? List.of() : spanning);
    for (int length : prefixLengths) {
      if (length <= name.length()) {
        for (Rest rest : byPrefix.getOrDefault(name.substring(0, length), List.of())) {
          if (rest.levels().get(0).matches(name, directory)) {
            next.add(rest.next());
          }
        }
      }
    }
    return new Matches(next);
  }

  boolean isDead() {
    return byPrefix.isEmpty() && spanning.isEmpty();
  }

  /** Whether files at any depth below may match. */
  boolean spansLevels() {
    return !spanning.isEmpty();
  }

  /** The only names that can come next, if none of them holds a wildcard. */
  Optional<Set<String>> plainNames() {
    return byPrefix.values().stream()
            .flatMap(List::stream)
            .allMatch(rest -> rest.levels().get(0).isPlain())
        ? Optional.of(byPrefix.keySet())
        : Optional.empty();
  }
}
