package io.parquetry.connect.commit;

import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The numbered entries of one partition. The highest, the head, is the whole state.
 *
 * <p>Old entries are pruned, so a writer that slept for long can create a number anew. An entry
 * therefore counts only if a listing made afterwards shows it as the head.
 */
final class CommitLog {
  private static final int KEPT = 20;
  private static final int DIGITS = 20;
  private static final Pattern ENTRY_NAME = Pattern.compile("\\d{20}\\.json");

  private final Store store;
  private final String directory;

  CommitLog(Store store, String partitionDirectory) {
    this.store = store;
    this.directory = partitionDirectory + "/log";
  }

  /** An entry and its number. An empty log has a head numbered 0. */
  record Head(long sequence, LogEntry entry) {}

  /** The head. Its pending files, if it has any, are truly committed. */
  Head head() throws IOException {
    long sequence = last(sequences());
    if (sequence == 0) {
      return new Head(0, new LogEntry("", Position.START, List.of()));
    }
    LogEntry entry = read(sequence).orElseThrow(this::lost);
    if (!entry.pending().isEmpty()) {
      // Since the listing, the entry may have been pruned and a sleeper's put in its place.
      requireHead(sequence);
    }
    return new Head(sequence, entry);
  }

  /** Returns only if the entry is stored under this number and is the head. */
  void append(long sequence, LogEntry entry) throws IOException {
    try {
      store.createIfAbsent(path(sequence), entry.toJson());
    } catch (IOException e) {
      // A request that was retried can report a conflict with itself.
      Optional<LogEntry> found = read(sequence);
      if (found.isEmpty()) {
        throw e;
      }
      if (!found.get().writer().equals(entry.writer())) {
        throw lost();
      }
    }
    List<Long> sequences = sequences();
    if (last(sequences) != sequence) {
      throw lost();
    }
    if (sequences.size() >= 2 * KEPT) {
      for (long old : sequences.subList(0, sequences.size() - KEPT)) {
        store.delete(path(old));
      }
    }
  }

  void requireHead(long sequence) throws IOException {
    if (last(sequences()) != sequence) {
      throw lost();
    }
  }

  private Optional<LogEntry> read(long sequence) throws IOException {
    String path = path(sequence);
    Optional<byte[]> json = store.read(path);
    return json.isEmpty()
        ? Optional.empty()
        : Optional.of(LogEntry.parse(json.get(), store.url(path)));
  }

  private List<Long> sequences() throws IOException {
    return store.list(directory).stream()
        .map(StoredFile::name)
        .filter(name -> ENTRY_NAME.matcher(name).matches())
        .map(name -> Long.parseLong(name, 0, DIGITS, 10))
        .toList();
  }

  private static long last(List<Long> sequences) {
    return sequences.isEmpty() ? 0 : sequences.get(sequences.size() - 1);
  }

  private String path(long sequence) {
    String digits = Long.toString(sequence);
    return directory + "/" + "0".repeat(DIGITS - digits.length()) + digits + ".json";
  }

  private ClaimLostException lost() {
    return new ClaimLostException("another task has written to " + store.url(directory));
  }
}
