package io.parquetry.connect.source;

import io.parquetry.connect.source.find.FoundFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** Sifts the files of one listing down to the first few that this task still has to read. */
final class Listing implements Consumer<FoundFile> {
  /** Further files wait for the next listing, which follows at once. */
  private static final int MAX_WAITING = 20_000;

  /** Each look-up of offsets is a round trip to the broker. */
  private static final int LOOKUP_SIZE = 5_000;

  private final Function<FoundFile, @Nullable WaitingFile> unsettled;
  private final OffsetStorageReader offsets;
  private final RecentOffsets recent;
  private final SettledFiles settled;
  private final List<WaitingFile> toLookUp = new ArrayList<>();
  private final TreeSet<WaitingFile> waiting;
  private long leftOut;

  Listing(
      Function<FoundFile, @Nullable WaitingFile> unsettled,
      OffsetStorageReader offsets,
      RecentOffsets recent,
      SettledFiles settled,
      Comparator<WaitingFile> order) {
    this.unsettled = unsettled;
    this.offsets = offsets;
    this.recent = recent;
    this.settled = settled;
    waiting = new TreeSet<>(order);
  }

  @Override
  public void accept(FoundFile found) {
    WaitingFile file = unsettled.apply(found);
    if (file != null) {
      toLookUp.add(file);
      if (toLookUp.size() == LOOKUP_SIZE) {
        lookUp();
      }
    }
  }

  /** Ends the listing, and returns the files to read, in order. */
  Collection<WaitingFile> finish() {
    if (!toLookUp.isEmpty()) {
      lookUp();
    }
    return waiting;
  }

  long leftOut() {
    return leftOut;
  }

  private void lookUp() {
    Map<Map<String, String>, Map<String, Object>> stored =
        offsets.offsets(toLookUp.stream().map(file -> FileOffset.partition(file.path())).toList());
    for (WaitingFile file : toLookUp) {
      Map<String, Object> fields = stored.get(FileOffset.partition(file.path()));
      FileOffset offset = recent.get(file.path());
      if (offset == null) {
        offset = fields == null ? file.offset() : FileOffset.parse(fields);
      }
      if (offset.done() && offset.describes(file.file())) {
        settled.add(file.file());
      } else if (waiting.add(file.at(offset)) && waiting.size() > MAX_WAITING) {
        waiting.pollLast();
        leftOut++;
      }
    }
    toLookUp.clear();
  }
}
