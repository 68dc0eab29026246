package io.parquetry.connect.source;

import io.parquetry.connect.source.find.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** Which time partitions a task lists next, where windows follow each other. */
final class Windows {
  /** After a long stop, each listing takes at most this many new time partitions. */
  private static final int MAX_PARTITIONS = 10_000;

  /** Keeps the offset small. Past it, the stored one merely grows old. */
  private static final int MAX_CARRIERS = 32;

  private final WindowSettings settings;
  private final ZoneId zone;
  private final Duration maxStep;
  private final TaskShare share;
  private final OffsetStorageReader offsets;
  private final Map<String, FileOffset> carriers = new HashMap<>();

  private Instant origin;

  /** All that earlier windows held has been handed to the worker. */
  private Instant until;

  private @Nullable WindowOffset stored;
  private boolean originIsAgreed;

  Windows(
      WindowSettings settings,
      SourceSettings source,
      TaskShare share,
      OffsetStorageReader offsets,
      Instant now) {
    this.settings = settings;
    this.zone = source.zone();
    this.maxStep = source.path().unit().getDuration().multipliedBy(MAX_PARTITIONS);
    this.share = share;
    this.offsets = offsets;
    Map<Integer, WindowOffset> all = readAll();
    stored = all.get(share.index());
    origin =
        all.values().stream()
            .map(WindowOffset::origin)
            .min(Comparator.naturalOrder())
            .orElse(end(now).minus(settings.duration()));
    originIsAgreed = !all.isEmpty();
    until =
        stored != null && stored.tasks() == share.count() && stored.origin().equals(origin)
            ? stored.until()
            : origin;

    all.values().forEach(offset -> carriers.putAll(offset.files()));
  }

  private Map<Integer, WindowOffset> readAll() {
    Map<Map<String, String>, Map<String, Object>> found =
        offsets.offsets(
            IntStream.range(0, TaskShare.MAX_TASKS).mapToObj(WindowOffset::partition).toList());
    Map<Integer, WindowOffset> all = new HashMap<>();
    for (int task = 0; task < TaskShare.MAX_TASKS; task++) {
      Map<String, Object> offset = found.get(WindowOffset.partition(task));
      if (offset != null) {
        all.put(task, WindowOffset.parse(offset));
      }
    }
    return all;
  }

  /** The windows that are due, and before them those in which late files are still looked for. */
  TimeRange range(Instant now) {
    if (!originIsAgreed && share.count() > 1) {
      adoptEarlierOrigin();
    }
    return new TimeRange(
        latest(origin, until.minus(settings.lookback())), earliest(end(now), until.plus(maxStep)));
  }

  /** Tasks that first start on either side of a window's end would each begin with another. */
  private void adoptEarlierOrigin() {
    Map<Integer, WindowOffset> all = readAll();
    originIsAgreed = all.size() >= share.count();
    for (WindowOffset other : all.values()) {
      if (other.origin().isBefore(origin)) {
        origin = other.origin();
        until = origin;
      }
    }
  }

  /** Windows end at multiples of their duration, so that all tasks and restarts have the same. */
  private Instant end(Instant now) {
    Instant due = now.minus(settings.delay());
    long local = due.toEpochMilli() + 1000L * zone.getRules().getOffset(due).getTotalSeconds();
    return Instant.ofEpochMilli(
        due.toEpochMilli() - Math.floorMod(local, settings.duration().toMillis()));
  }

  /**
   * Moves past a range whose files have been read, keeping in reach the partition of the earliest
   * that is to be tried again. Returns whether there is more to catch up on at once.
   */
  boolean complete(TimeRange range, Optional<Instant> earliestUnread, Instant now) {
    Instant reached =
        earliestUnread
            .map(time -> earliest(range.to(), time.plus(settings.lookback())))
            .orElse(range.to());
    boolean moved = reached.isAfter(until);
    until = latest(until, reached);
    return moved && until.equals(range.to()) && until.isBefore(end(now));
  }

  /** Where a file stands that has no offset of its own. */
  FileOffset startOf(String file) {
    return carriers.getOrDefault(file, FileOffset.START);
  }

  /**
   * The window offset for a file's first record to carry in place of the file's, if one is due:
   * Connect stores an offset only with a record. Ask only when all earlier records are delivered.
   */
  @Nullable WindowOffset offsetToCarry(String file, FileOffset afterRecord) {
    Map<String, FileOffset> files = new HashMap<>();
    if (stored != null) {
      // A file of one row would never get an offset of its own, and so would be listed for good.
      if (afterRecord.done() || !isStale(stored)) {
        return null;
      }
      files.putAll(stored.files());
      files.keySet().removeIf(path -> offsets.offset(FileOffset.partition(path)) != null);
    }
    if (files.size() >= MAX_CARRIERS) {
      return null;
    }
    files.put(file, afterRecord);
    stored = new WindowOffset(origin, until, share.count(), files);
    return stored;
  }

  /** Storing holds the task up, and saves little listing beside that of the look-back. */
  private boolean isStale(WindowOffset offset) {
    return offset.tasks() != share.count()
        || !offset.origin().equals(origin)
        || until.isAfter(offset.until().plus(settings.lookback().dividedBy(2)));
  }

  private static Instant earliest(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  private static Instant latest(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }
}
