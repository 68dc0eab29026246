package io.parquetry.connect.source;

import io.parquetry.connect.source.find.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** Which time partitions a task lists next, where windows follow each other. */
final class Windows {
  /** After a long stop, each listing takes at most this many new time partitions. */
  private static final int MAX_PARTITIONS = 10_000;

  private final WindowSettings settings;
  private final ZoneId zone;
  private final Duration maxStep;
  private final TaskShare share;
  private final OffsetStorageReader offsets;
  private final Set<String> doneFiles = new HashSet<>();

  private Instant origin;

  /** All that earlier windows held has been handed to the worker. */
  private Instant until;

  /** The same, as of when the worker had delivered all that it was handed. */
  private Instant delivered;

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
    delivered = until;
    all.values().stream().map(WindowOffset::file).filter(Objects::nonNull).forEach(doneFiles::add);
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
        delivered = origin;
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

  void allDelivered() {
    delivered = until;
  }

  boolean isDone(String file) {
    return doneFiles.contains(file);
  }

  /**
   * Has one record of a batch carry the window offset in place of its file's, since Connect stores
   * an offset only with a record. The record after it, in the same transaction, speaks for the
   * file.
   */
  void attachTo(List<Outgoing> batch) {
    if (stored != null && stored.equals(current(stored.file()))) {
      return;
    }
    for (int i = 0; i + 1 < batch.size(); i++) {
      if (batch.get(i).path().equals(batch.get(i + 1).path())) {
        attach(batch, i, current(stored == null ? null : stored.file()));
        return;
      }
    }
    // The origin must be stored even if every file has a single row.
    for (int i = 0; i < batch.size() && stored == null; i++) {
      if (batch.get(i).offset().done()) {
        doneFiles.add(batch.get(i).path());
        attach(batch, i, current(batch.get(i).path()));
      }
    }
  }

  private WindowOffset current(@Nullable String file) {
    return new WindowOffset(origin, delivered, share.count(), file);
  }

  private void attach(List<Outgoing> batch, int index, WindowOffset offset) {
    stored = offset;
    batch.set(index, batch.get(index).carrying(offset));
  }

  private static Instant earliest(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  private static Instant latest(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }
}
