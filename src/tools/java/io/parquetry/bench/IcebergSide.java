package io.parquetry.bench;

import io.parquetry.stack.FileTrees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.connect.IcebergSinkConfig;
import org.apache.iceberg.connect.data.SinkWriter;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * The write path of Iceberg's sink: its record converter and Parquet writer, with Snappy. Making
 * the table from the first record is not measured, and there is no commit.
 */
public final class IcebergSide implements Side {
  /** The table's place under the catalog's warehouse. */
  public static final String TABLE = "bench/rows";

  private final Feed feed;
  private final Map<String, String> extra;
  private HadoopCatalog catalog;
  private SinkWriter writer;

  public IcebergSide(Feed feed) {
    this(feed, Map.of());
  }

  /** Takes more keys of Iceberg's sink, such as {@code iceberg.tables.evolve-schema-enabled}. */
  public IcebergSide(Feed feed, Map<String, String> extra) {
    this.feed = feed;
    this.extra = extra;
  }

  /** The keys for a table that makes itself in a directory, and has no checksum side files. */
  public static Map<String, String> settings(Path warehouse) {
    return new HashMap<>(
        Map.of(
            "iceberg.catalog.type", "hadoop",
            "iceberg.catalog.warehouse", warehouse.toUri().toString(),
            "iceberg.hadoop.fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem",
            "iceberg.tables", TABLE.replace('/', '.'),
            "iceberg.tables.auto-create-enabled", "true",
            "iceberg.tables.write-props.write.parquet.compression-codec", "snappy"));
  }

  @Override
  public void prepare(Path directory) {
    Map<String, String> settings = settings(directory);
    settings.putAll(extra);
    IcebergSinkConfig config = new IcebergSinkConfig(settings);
    Configuration hadoop = new Configuration();
    config.hadoopProps().forEach(hadoop::set);
    catalog = new HadoopCatalog(hadoop, directory.toUri().toString());
    writer = new SinkWriter(catalog, config);
    writer.save(feed.poll(0));
    writer.completeWrite();
    FileTrees.delete(directory.resolve(TABLE).resolve("data"));
  }

  @Override
  public void run(Path directory) {
    for (int offset = 0; offset < feed.size(); ) {
      List<SinkRecord> batch = feed.poll(offset);
      writer.save(batch);
      offset += batch.size();
    }
    writer.completeWrite();
  }

  @Override
  public void finish(Path directory) throws IOException {
    writer.close();
    catalog.close();
  }
}
