package io.parquetry.connect.source;

import io.parquetry.connect.storage.StoredFile;
import java.time.Instant;
import java.util.Comparator;

/**
 * A file of this task's that has rows to be read.
 *
 * @param startOffset in a restore, where the file begins in its Kafka partition; else 0
 */
record WaitingFile(StoredFile file, Instant time, Lane lane, long startOffset, FileOffset offset) {
  static final Comparator<WaitingFile> BY_TIME =
      Comparator.comparing(WaitingFile::time).thenComparing(WaitingFile::path);

  static final Comparator<WaitingFile> BY_LANE =
      Comparator.comparing((WaitingFile waiting) -> waiting.lane().name())
          .thenComparingLong(WaitingFile::startOffset)
          .thenComparing(BY_TIME);

  String path() {
    return file.path();
  }

  WaitingFile at(FileOffset other) {
    return new WaitingFile(file, time, lane, startOffset, other);
  }
}
