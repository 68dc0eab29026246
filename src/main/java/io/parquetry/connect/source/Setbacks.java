package io.parquetry.connect.source;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The files whose reading failed, and that are to be tried again at a later listing. */
final class Setbacks {
  /** How often a file that does not change is tried before it is reported. */
  static final int ATTEMPTS = 3;

  private record Setback(WaitingFile file, int attempts, Instant first, Instant due) {}

  private final Map<String, Setback> byPath = new HashMap<>();

  private final Duration patience;

  Setbacks(Duration patience) {

    this.patience = patience;
  }

  /**
   * Notes a failure, and returns whether the file will be tried again. A file that keeps changing
   * is still being uploaded, and always will be.
   *
   * @param outage whether the store failed, which is ridden out for longer
   */
  boolean add(WaitingFile file, boolean outage, Instant now, Instant due) {
    Setback last = byPath.remove(file.path());
    boolean again =
        last != null
            && last.file().file().equals(file.file())
            && last.file().offset().rows() == file.offset().rows();
    int attempts = last != null && again ? last.attempts() + 1 : 1;
    Instant first = last != null && again ? last.first() : now;
    if (attempts >= ATTEMPTS && !(outage && now.isBefore(first.plus(patience)))) {
      return false;
    }
    byPath.put(file.path(), new Setback(file, attempts, first, due));
    return true;
  }

  void remove(String path) {
    byPath.remove(path);
  }

  boolean contains(String path) {
    return byPath.containsKey(path);
  }

  /** Drops the files that a listing no longer shows, and returns their paths. */
  List<String> retainOnly(Set<String> listed) {
    List<String> gone = byPath.keySet().stream().filter(path -> !listed.contains(path)).toList();
    gone.forEach(byPath::remove);
    return gone;
  }

  /** The lanes whose files must wait, so as not to overtake one that failed. */
  Set<Lane> pausedLanes(Instant now) {
    return byPath.values().stream()
        .filter(setback -> now.isBefore(setback.due()))
        .map(setback -> setback.file().lane())
        .collect(Collectors.toSet());
  }

  Optional<Instant> earliestTime() {
    return byPath.values().stream()
        .map(setback -> setback.file().time())
        .min(Comparator.naturalOrder());
  }
}
