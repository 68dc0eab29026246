package io.parquetry.bench;

import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Rows that are mostly prose, which no dictionary helps with. */
final class Articles {
  private static final Schema SCHEMA =
      SchemaBuilder.struct()
          .name("Article")
          .field("id", Schema.INT64_SCHEMA)
          .field("title", Schema.STRING_SCHEMA)
          .field("body", Schema.STRING_SCHEMA)
          .build();

  private Articles() {}

  static Stream<Struct> rows() {
    Random random = new Random(1);
    return LongStream.iterate(0, id -> id + 1)
        .mapToObj(
            id ->
                new Struct(SCHEMA)
                    .put("id", id)
                    .put("title", prose(random, 60))
                    .put("body", prose(random, 2000) + " " + id));
  }

  private static String prose(Random random, int usualLength) {
    int length = usualLength / 2 + random.nextInt(usualLength);
    int start = random.nextInt(LineItems.TEXT.size() - length);
    return LineItems.TEXT.getText(start, start + length);
  }
}
