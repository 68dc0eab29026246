package io.parquetry.connect.source;

import io.parquetry.connect.source.find.FileFinder;
import io.parquetry.connect.source.find.FoundFile;
import io.parquetry.connect.source.find.TimeRange;
import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that a task has yet to read. It is filled by a listing whenever it is empty and one is
 * due.
 */
final class FileQueue {
  private static final Logger LOG = LoggerFactory.getLogger(FileQueue.class);

  private final SourceSettings settings;
  private final TaskShare share;
  private final Store store;
  private final OffsetStorageReader offsets;
  private final @Nullable Windows windows;
  private final Setbacks setbacks;
  private final SettledFiles settled = new SettledFiles();
  private final Deque<WaitingFile> waiting = new ArrayDeque<>();

  private final RecentOffsets recent = new RecentOffsets();

  private Instant nextListing = Instant.MIN;
  private @Nullable Instant failingSince;
  private @Nullable TimeRange listed;
  private long leftOut;
  private boolean hasListed;

  FileQueue(
      SourceSettings settings,
      TaskShare share,
      Store store,
      OffsetStorageReader offsets,
      @Nullable Windows windows) {
    this.settings = settings;
    this.share = share;
    this.store = store;
    this.offsets = offsets;
    this.windows = windows;
    setbacks = new Setbacks(settings.storage().retryTimeout());
  }

  @Nullable WaitingFile peek() {
    return waiting.peek();
  }

  WaitingFile take() {
    return waiting.remove();
  }

  long size() {
    return waiting.size() + leftOut;
  }

  /** The file needs no more attention, unless it changes. */
  void settle(WaitingFile file) {
    setbacks.remove(file.path());
    settled.add(file.file());
    remember(file);
  }

  /** Leaves a file to a later listing, which finds it where it is now. */
  void remember(WaitingFile file) {
    recent.put(file.path(), file.offset(), setbacks.contains(file.path()));
  }

  /** Returns whether a file that failed will be tried again. If so, its lane waits for it. */
  boolean retryLater(WaitingFile file, boolean outage, Instant now) {
    boolean again = setbacks.add(file, outage, now, nextListing);
    remember(file);
    while (again && !waiting.isEmpty() && waiting.peek().lane().equals(file.lane())) {
      waiting.remove();
    }
    return again;
  }

  /** Lists, if that is due. Call it only when all files that were taken have been dealt with. */
  void refill(Instant now) {
    // The files that wait behind one that failed may lie in any partition of the range.
    boolean lanesWait = settings.rows().restore() && setbacks.earliestTime().isPresent();
    boolean behind =
        windows != null
            && listed != null
            && leftOut == 0
            && !lanesWait
            && windows.complete(listed, setbacks.earliestTime(), now);
    listed = null;
    if (!behind && leftOut == 0 && now.isBefore(nextListing)) {
      return;
    }
    nextListing = now.plus(settings.pollInterval());
    leftOut = 0;
    try {
      list(now);
      failingSince = null;
    } catch (IOException e) {
      rideOut(e, now);
    }
  }

  private void list(Instant now) throws IOException {
    Set<Lane> paused = setbacks.pausedLanes(now);
    Set<String> stillThere = new HashSet<>();
    AtomicLong matched = new AtomicLong();
    Function<FoundFile, @Nullable WaitingFile> unsettled =
        found -> {
          matched.incrementAndGet();
          if (setbacks.contains(found.file().path())) {
            stillThere.add(found.file().path());
          }
          return unsettled(found, paused);
        };
    Listing listing =
        new Listing(
            unsettled,
            offsets,
            recent,
            settled,
            settings.rows().restore() ? WaitingFile.BY_LANE : WaitingFile.BY_TIME);
    settled.beginListing();
    TimeRange range = find(listing, now);
    waiting.addAll(listing.finish());
    settled.endListing();
    leftOut = listing.leftOut();
    listed = settings.rows().restore() && !paused.isEmpty() ? null : range;
    for (String path : setbacks.retainOnly(stillThere)) {
      recent.release(path);
      LOG.warn("{} was removed before it could be read to its end.", store.url(path));
    }
    if (!hasListed && matched.get() == 0 && share.index() == 0) {
      LOG.info(
          "No file under {} matches source.path{} yet.",
          store.url(""),
          range == null ? "" : " from " + range.from() + " to " + range.to());
    }
    hasListed = true;
  }

  private @Nullable TimeRange find(Listing listing, Instant now) throws IOException {
    FileFinder finder = new FileFinder(store, settings.path(), settings.zone());
    WindowSettings window = settings.window();
    TimeRange range = null;
    if (windows != null) {
      range = windows.range(now);
    } else if (window != null && window.start() != null) {
      Instant end = window.start().minus(window.delay());
      range = new TimeRange(end.minus(window.duration()), end);
    }
    if (range == null) {
      finder.findAll(listing);
    } else {
      finder.find(range, windows != null, listing);
    }
    return range;
  }

  private @Nullable WaitingFile unsettled(FoundFile found, Set<Lane> paused) {
    StoredFile file = found.file();
    boolean restore = settings.rows().restore();
    Lane lane = Lane.of(file.path(), restore);
    if (!share.owns(lane) || settled.keep(file) || paused.contains(lane)) {
      return null;
    }
    FileOffset start = windows == null ? FileOffset.START : windows.startOf(file.path());
    return new WaitingFile(
        file, found.time(), lane, restore ? Lane.startOffset(file.path()) : 0, start);
  }

  private void rideOut(IOException failure, Instant now) {
    String what = "Could not list " + store.url("");
    if (failure instanceof PermanentStoreException) {
      throw new ConnectException(what + ": " + failure.getMessage(), failure);
    } else if (failingSince == null) {
      failingSince = now;
      LOG.warn(
          "{}; trying again until storage.retry.timeout has passed: {}", what, failure.toString());
    }
    if (!now.isBefore(failingSince.plus(settings.storage().retryTimeout()))) {
      throw new ConnectException(
          what
              + " since "
              + failingSince
              + ", which is longer than storage.retry.timeout. Restart the task when the store is back.",
          failure);
    }
  }
}
