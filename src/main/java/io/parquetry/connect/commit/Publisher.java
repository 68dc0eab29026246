package io.parquetry.connect.commit;

import io.parquetry.connect.metrics.Metric;
import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives committed files their final names. It may run twice, or in two processes at once. */
final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final int COMPARED_AT_ONCE = 1 << 16;

  private final Store root;
  private final boolean overwrite;
  private final Lanes lanes;
  private final TaskMetrics metrics;

  Publisher(Store root, boolean overwrite, Lanes lanes, TaskMetrics metrics) {
    this.root = root;
    this.overwrite = overwrite;
    this.lanes = lanes;
    this.metrics = metrics;
  }

  /** Publishes the files, and returns those that are neither in staging nor under their name. */
  List<PendingFile> publish(List<PendingFile> files) throws IOException {
    return select(files, file -> !publish(root.inBucket(file.bucket()), file, file.finalName()));
  }

  /** The files that would find another under their name, and may not replace it. */
  List<PendingFile> blocked(List<PendingFile> files) throws IOException {
    return select(
        files.stream().filter(file -> !overwrite && !file.finalName().contains(file.id())).toList(),
        file -> root.inBucket(file.bucket()).find(file.finalName()).isPresent());
  }

  String url(PendingFile file) throws IOException {
    return root.inBucket(file.bucket()).url(file.finalName());
  }

  private boolean publish(Store store, PendingFile file, String name) throws IOException {
    try {
      try {
        store.move(file.stagedName(), name, overwrite);
      } catch (FileAlreadyExistsException e) {
        return publishBeside(store, file, name, e);
      }
    } catch (NoSuchFileException e) {
      // Some stores say the same of a directory that vanished under the move.
      if (store.find(file.stagedName()).isPresent()) {
        throw e;
      }
      return store.find(name).isPresent();
    }
    report(store, file, name);
    return true;
  }

  private void report(Store store, PendingFile file, String name) {
    metrics.add(Metric.FILES_PUBLISHED, 1);
    metrics.add(Metric.BYTES_PUBLISHED, file.bytes());
    if (LOG.isDebugEnabled()) {
      LOG.debug("Published {} with {} rows", store.url(name), file.rows());
    }
  }

  /** The name is taken: by this very file after an earlier try, or by another. */
  private boolean publishBeside(Store store, PendingFile file, String name, IOException conflict)
      throws IOException {
    StoredFile there = store.find(name).orElseThrow(() -> conflict);
    if (there.length() == file.bytes()
        && (name.contains(file.id()) || sameBytes(store, file, there))) {
      store.delete(file.stagedName());
      report(store, file, name);
      return true;
    }
    if (!name.equals(file.finalName())) {
      throw conflict;
    }
    int extension = name.lastIndexOf('.');
    int end = extension > name.lastIndexOf('/') ? extension : name.length();
    return publish(store, file, name.substring(0, end) + "+" + file.id() + name.substring(end));
  }

  private static boolean sameBytes(Store store, PendingFile file, StoredFile there)
      throws IOException {
    StoredFile staged =
        store.find(file.stagedName()).orElseThrow(() -> new NoSuchFileException(file.stagedName()));
    try (InputStream ours = Channels.newInputStream(store.open(staged));
        InputStream theirs = Channels.newInputStream(store.open(there))) {
      for (long left = file.bytes(); left > 0; left -= COMPARED_AT_ONCE) {
        if (!Arrays.equals(
            ours.readNBytes(COMPARED_AT_ONCE), theirs.readNBytes(COMPARED_AT_ONCE))) {
          return false;
        }
      }
      return true;
    }
  }

  private List<PendingFile> select(List<PendingFile> files, Check check) throws IOException {
    Queue<PendingFile> selected = new ConcurrentLinkedQueue<>();
    lanes.forEach(
        files,
        PendingFile::finalName,
        file -> {
          if (check.holds(file)) {
            selected.add(file);
          }
        });
    return selected.stream().sorted(Comparator.comparingLong(PendingFile::firstOffset)).toList();
  }

  private interface Check {
    boolean holds(PendingFile file) throws IOException;
  }
}
