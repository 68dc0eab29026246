package io.parquetry.connect.commit;

import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One partition's staging directory, in every bucket. A file's name starts with its epoch. */
final class StagingArea {
  private static final Pattern STAGED_NAME = Pattern.compile("(\\d{1,18})-.*");

  private final Store root;
  private final List<String> buckets;
  private final String directory;
  private final Lanes lanes;

  StagingArea(Store root, List<String> buckets, String partitionDirectory, Lanes lanes) {
    this.root = root;
    this.buckets = buckets;
    this.directory = partitionDirectory + "/staging";
    this.lanes = lanes;
  }

  Staging names(long epoch, String token) {
    AtomicLong count = new AtomicLong();
    return () -> {
      String id = token + "-" + Long.toString(count.getAndIncrement(), Character.MAX_RADIX);
      return new Staging.Name(id, directory + "/" + epoch + "-" + id + ".tmp");
    };
  }

  /** Deletes what earlier claims left. The caller may be a sleeper: later files are not its own. */
  void deleteBelow(long epoch) throws IOException {
    deleteBelow(epoch, root);
    for (String bucket : buckets) {
      deleteBelow(epoch, root.inBucket(bucket));
    }
  }

  private void deleteBelow(long epoch, Store store) throws IOException {
    List<StoredFile> left =
        store.list(directory).stream().filter(file -> epochOf(file) < epoch).toList();
    lanes.forEach(left, StoredFile::path, file -> store.delete(file.path()));
  }

  private static long epochOf(StoredFile file) {
    Matcher name = STAGED_NAME.matcher(file.name());
    return name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
  }
}
