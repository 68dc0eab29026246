package io.parquetry.connect.sink.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.metrics.Metric;
import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.SinkHarness;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRecordTest {
  private static final Schema TAGS = SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).build();
  private static final Schema ORDER =
      SchemaBuilder.struct()
          .field("id", Schema.INT32_SCHEMA)
          .field("tags", TAGS)
          .field("note", SchemaBuilder.string().optional().defaultValue("n/a").build())
          .field(
              "price",
              org.apache.kafka.connect.data.Decimal.builder(2)
                  .parameter("connect.decimal.precision", "4")
                  .build())
          .build();

  @TempDir Path root;

  /** The first template lets the reader fill the file's own vectors; the second does not. */
  @ParameterizedTest
  @ValueSource(strings = {"{topic}", "{topic}/{value.note}"})
  void aRecordThatFailsInItsLastFieldLeavesNoTrace(String directory) {
    try (SinkHarness sink = new SinkHarness(root, Map.of("directory.template", directory))) {
      sink.put(order(1, "1.50", "x", null), order(2, "123.45", "y", "z"), order(3, "99.99"));
      assertThat(DuckDb.query("SELECT id, tags, note, price FROM " + sink.table()))
          .containsExactly(
              Arrays.asList(1, Arrays.asList("x", null), null, new BigDecimal("1.50")),
              Arrays.asList(3, List.of(), null, new BigDecimal("99.99")));
      assertThat(sink.bad())
          .singleElement()
          .satisfies(
              bad -> {
                assertThat(bad.offset()).isEqualTo(1);
                assertThat(bad.message())
                    .contains("field 'price'", "DECIMAL(4,2)")
                    .doesNotContain("123");
              });
      assertThat(sink.metrics().get(Metric.RECORDS_WRITTEN)).isEqualTo(2);
    }
  }

  @Test
  void whatCannotBeStoredExactlyIsBad() {
    Schema map = SchemaBuilder.map(Schema.OPTIONAL_STRING_SCHEMA, Schema.INT32_SCHEMA).build();
    try (SinkHarness sink = new SinkHarness(root, Map.of())) {
      sink.put(
          order(1, "1.005"),
          order(2, "1E+999999999"),
          order(3, "1.00", "half \ud83d"),
          new Struct(ORDER));
      sink.put(sink.record(map, Collections.singletonMap(null, 1)));
      sink.put(sink.record(Schema.INT32_SCHEMA, 1L));
      sink.put(sink.record(org.apache.kafka.connect.data.Date.SCHEMA, new java.util.Date(1)));
      sink.put(sink.record(ORDER, Visits.visit(1, "DE")));
      assertThat(sink.commit()).isEmpty();
      List<String> causes =
          List.of(
              "rounded",
              "does not fit",
              "surrogate",
              "is null",
              "key can never be null",
              "java.lang.Long",
              "time of day",
              "other fields");
      assertThat(sink.bad())
          .zipSatisfy(causes, (bad, cause) -> assertThat(bad.message()).contains(cause));
    }
  }

  @Test
  void aSchemaNestedPastTheLimitIsRefused() {
    Schema deep = Schema.OPTIONAL_INT32_SCHEMA;
    for (int level = 0; level < 10_000; level++) {
      deep = SchemaBuilder.array(deep).build();
    }
    try (SinkHarness sink = new SinkHarness(root, Map.of())) {
      sink.put(sink.record(deep, List.of()));
      assertThat(sink.bad().get(0).message()).contains("levels deep");
    }
  }

  @ParameterizedTest
  @CsvSource({"skip, 1, 0", "fail, 0, 1"})
  void aTombstoneIsSkippedOrBad(String tombstones, long skipped, int bad) {
    try (SinkHarness sink = new SinkHarness(root, Map.of("tombstones", tombstones))) {
      assertThat(sink.put(sink.record(null, null)).commit()).isEmpty();
      assertThat(sink.metrics().get(Metric.RECORDS_SKIPPED)).isEqualTo(skipped);
      assertThat(sink.bad()).hasSize(bad);
    }
  }

  private static Struct order(int id, String price, String... tags) {
    return new Struct(ORDER)
        .put("id", id)
        .put("tags", Arrays.asList(tags))
        .put("price", new BigDecimal(price));
  }
}
