package io.parquetry.bench;

import io.parquetry.connect.testing.DuckDb;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Seeded sensor readings of about 300 bytes, for the measurements of layouts. */
public final class Readings {
  private static final int PAYLOAD_BYTES = 168;
  private static final Schema SCHEMA =
      SchemaBuilder.struct()
          .field("id", Schema.INT64_SCHEMA)
          .field("site", Schema.STRING_SCHEMA)
          .field("kind", Schema.STRING_SCHEMA)
          .field("level", Schema.FLOAT64_SCHEMA)
          .field("payload", Schema.STRING_SCHEMA)
          .build();

  private Readings() {}

  /** Readings from this many sites, in an order that returns to a site as late as it can. */
  public static Stream<Struct> rows(int count, int sites) {
    SplittableRandom random = new SplittableRandom(300);
    List<String> kinds = List.of("heat", "flow", "pressure");
    byte[] payload = new byte[PAYLOAD_BYTES];
    return LongStream.range(0, count)
        .mapToObj(
            id -> {
              random.nextBytes(payload);
              return new Struct(SCHEMA)
                  .put("id", id)
                  .put("site", "s" + id % sites)
                  .put("kind", kinds.get(random.nextInt(kinds.size())))
                  .put("level", random.nextInt(100_000) / 100.0)
                  .put("payload", Base64.getEncoder().encodeToString(payload));
            });
  }

  /** Throws unless the files hold each of this many readings once. */
  public static void requireEachOnce(Path directory, long count) {
    List<Object> found =
        DuckDb.query(
                "SELECT count(*), count(DISTINCT id) FROM read_parquet("
                    + DuckDb.literal(directory + "/**/*.parquet")
                    + ", hive_partitioning = false)")
            .get(0);
    if (!found.equals(List.of(count, count))) {
      throw new IllegalStateException("Expected " + count + " rows and ids, but found " + found);
    }
  }
}
