package io.parquetry.bench.suites;

import io.parquetry.bench.Bench;
import io.parquetry.bench.Suite;
import io.parquetry.bench.worker.WorkerProbe;
import io.parquetry.connect.ParquetSourceConnector;
import io.parquetry.connect.source.SourceHarness;
import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.Broker;
import io.parquetry.stack.Jvm;
import io.parquetry.stack.Wait;
import io.parquetry.stack.Worker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * A file of twice the worker's heap. DuckDB writes it, and makes each column of a row group one
 * page: the hardest case for a reader that holds a page of every column.
 */
public final class LargeFileSuite implements Suite {
  private static final String NAME = "large";
  private static final int COLUMNS = 8;

  /** At 256 bytes a value, this is 512 MB. */
  private static final int GROUP_ROWS = 1 << 18;

  @Override
  public String about() {
    return "the source: a 2 GB file with 512 MB row groups, in a worker with a 1 GB heap";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    Path file = bench.newDirectory().resolve("large.parquet");
    long rows = bench.scaled(4 * GROUP_ROWS);
    String columns =
        IntStream.range(0, COLUMNS)
            .mapToObj(i -> "repeat(md5(range || '-" + i + "'), 8) AS c" + i)
            .collect(Collectors.joining(", "));
    SourceHarness.write(
        file,
        "SELECT " + columns + " FROM range(" + rows + ")",
        "COMPRESSION uncompressed",
        "ROW_GROUP_SIZE " + GROUP_ROWS);
    Object largest =
        DuckDb.value(
            "SELECT max(row_group_bytes) // 1048576 FROM parquet_metadata("
                + DuckDb.literal(file)
                + ")");
    System.out.printf(
        Locale.ROOT,
        "%n%,d MB in row groups of up to %s MB, %,d rows%n",
        Files.size(file) >> 20,
        largest,
        rows);

    try (Broker broker = Broker.start();
        Worker worker =
            Worker.distributed(broker).jvm(WorkerProbe.logging(Jvm.stock().heap("1g"))).start()) {
      broker.createTopic(NAME, 1);
      WorkerProbe probe = new WorkerProbe(worker.process());
      probe.reset();
      long start = System.nanoTime();
      worker
          .rest()
          .create(
              NAME,
              Map.of(
                  "connector.class",
                  ParquetSourceConnector.class.getName(),
                  "topic",
                  NAME,
                  "storage.url",
                  file.getParent().toString(),
                  "value.converter",
                  "org.apache.kafka.connect.json.JsonConverter",
                  "value.converter.schemas.enable",
                  "false",
                  "producer.override.batch.size",
                  "1000000",
                  "producer.override.compression.type",
                  "lz4"));
      Wait.until(
          "all rows",
          Duration.ofMinutes(15),
          () -> sent(broker) >= rows || worker.rest().failure(NAME).isPresent());
      bench.verdict(
          "rows in the topic",
          String.format(
              Locale.ROOT,
              "%,d in %d s, at most %d MB of heap after a collection",
              sent(broker),
              (System.nanoTime() - start) / 1_000_000_000,
              probe.peakHeap().orElse(0) >> 20),
          sent(broker) == rows);
    }
  }

  private static long sent(Broker broker) {
    return broker.endOffsets(NAME).get(new TopicPartition(NAME, 0));
  }
}
