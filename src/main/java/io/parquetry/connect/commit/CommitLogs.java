package io.parquetry.connect.commit;

import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.StatePaths;
import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The commit logs of one connector: one for each Kafka partition. Safe for several threads. */
public final class CommitLogs {
  private static final Pattern PARTITION_NAME = Pattern.compile("\\d{1,9}");

  private final Store store;
  private final String connector;
  private final List<String> buckets;
  private final RandomGenerator random;
  private final Lanes lanes;
  private final Publisher publisher;

  /**
   * Does no storage I/O.
   *
   * @param buckets where files may be staged besides {@code store}
   * @param requests runs requests for single files; its threads never wait for one another
   */
  public CommitLogs(
      Store store,
      String connector,
      List<String> buckets,
      boolean overwrite,
      Executor requests,
      RandomGenerator random,
      TaskMetrics metrics) {
    this.store = store;
    this.connector = connector;
    this.buckets = buckets;
    this.random = random;
    this.lanes = new Lanes(requests);
    this.publisher = new Publisher(store, overwrite, lanes, metrics);
  }

  /** Publishes what the partition's last writer committed, and shuts that writer out. */
  public Claim claim(TopicPartition partition) throws IOException {
    return claim(partition, false);
  }

  /**
   * Moves partitions to the given offsets, or resets those whose offset is null. An empty request
   * resets every partition that has a log, since Connect names only those with a group offset.
   *
   * @param claims runs the work for each partition, which waits for requests
   */
  public void alterOffsets(Map<TopicPartition, @Nullable Long> offsets, Executor claims)
      throws IOException {
    new Lanes(claims)
        .forEach(
            offsets.isEmpty() ? partitions() : List.copyOf(offsets.keySet()),
            TopicPartition::toString,
            partition -> {
              long offset = Objects.requireNonNullElse(offsets.get(partition), Position.UNKNOWN);
              claim(partition, true).commit(List.of(), new Position(offset, Position.UNKNOWN));
            });
  }

  private Claim claim(TopicPartition partition, boolean dropMissing) throws IOException {
    String directory = StatePaths.partition(connector, partition);
    CommitLog log = new CommitLog(store, directory);
    CommitLog.Head head = log.head();
    Claim claim =
        new Claim(
            log,
            publisher,
            new StagingArea(store, buckets, directory, lanes),
            new OffsetCalls(connector, partition),
            HexFormat.of().toHexDigits(random.nextLong()),
            head);
    claim.takeOver(head.entry().pending(), dropMissing);
    return claim;
  }

  private List<TopicPartition> partitions() throws IOException {
    List<TopicPartition> partitions = new ArrayList<>();
    for (StoredFile topic : store.list(StatePaths.connector(connector))) {
      for (StoredFile child :
          topic.directory() ? store.list(topic.path()) : List.<StoredFile>of()) {
        if (PARTITION_NAME.matcher(child.name()).matches()) {
          partitions.add(new TopicPartition(topic.name(), Integer.parseInt(child.name())));
        }
      }
    }
    return partitions;
  }
}
