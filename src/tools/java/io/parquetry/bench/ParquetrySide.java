package io.parquetry.bench;

import io.parquetry.connect.ParquetSinkTask;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * The sink's real task without a worker: from its start, through the claim and all records, to the
 * commit that publishes the last of them. A bad record fails the run.
 *
 * @param settings any keys of the sink. Files go to the run's directory unless they say otherwise
 */
public record ParquetrySide(Feed feed, Map<String, String> settings) implements Side {
  private static final TopicPartition PARTITION = new TopicPartition(Feed.TOPIC, 0);

  public ParquetrySide(Feed feed) {
    this(feed, Map.of());
  }

  @Override
  public void run(Path directory) throws InterruptedException {
    Map<String, String> all = new HashMap<>();
    all.put("name", "bench");
    all.put("topics", Feed.TOPIC);
    all.put("storage.url", directory.toString());
    all.putAll(settings);
    Context context = new Context();
    SinkTask task = new ParquetSinkTask();
    task.initialize(context);
    try {
      task.start(all);
      task.open(List.of(PARTITION));
      while (context.position < feed.size()) {
        List<SinkRecord> batch = context.paused ? List.of() : feed.poll(context.position);
        context.position += batch.size();
        task.put(batch);
        if (context.paused) {
          Thread.sleep(2);
        }
      }
      task.close(List.of(PARTITION));
    } finally {
      task.stop();
    }
  }

  /** Where the consumer would be, and whether it would be paused. */
  private static final class Context implements SinkTaskContext {
    int position;
    boolean paused;

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
      offsets.forEach(this::offset);
    }

    @Override
    public void offset(TopicPartition partition, long offset) {
      position = Math.toIntExact(offset);
    }

    @Override
    public void pause(TopicPartition... partitions) {
      paused = true;
    }

    @Override
    public void resume(TopicPartition... partitions) {
      paused = false;
    }

    @Override
    public Set<TopicPartition> assignment() {
      return Set.of(PARTITION);
    }

    @Override
    public Map<String, String> configs() {
      return Map.of();
    }

    @Override
    public void timeout(long millis) {}

    @Override
    public void requestCommit() {}

    @Override
    public PluginMetrics pluginMetrics() {
      throw new NoSuchMethodError("as on a worker before Kafka 4.1");
    }
  }
}
