package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.SinkHarness;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sink behind Confluent's own converter. Only the {@code confluent} profile has its jars. */
@Tag("confluent")
class ConfluentAvroConverterIT {
  @TempDir Path directory;

  @Test
  void whatTheConverterHandsOverLandsExactly() throws ReflectiveOperationException {
    Schema either =
        SchemaBuilder.struct()
            .name("io.confluent.connect.avro.Union")
            .optional()
            .field("int", Schema.OPTIONAL_INT32_SCHEMA)
            .field("string", Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    Schema schema =
        SchemaBuilder.struct()
            .name("Order")
            .field("total", Decimal.builder(2).parameter("connect.decimal.precision", "9").build())
            .field("tags", SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).build())
            .field("code", either)
            .build();
    Struct order =
        new Struct(schema)
            .put("total", new BigDecimal("-12.30"))
            .put("tags", Arrays.asList("x", null))
            .put("code", new Struct(either).put("string", "A7"));
    Converter converter =
        Class.forName("io.confluent.connect.avro.AvroConverter")
            .asSubclass(Converter.class)
            .getConstructor()
            .newInstance();
    // The mock scheme selects the registry in memory that the converter's jars include.
    converter.configure(Map.of("schema.registry.url", "mock://parquetry"), false);
    SchemaAndValue arrived =
        converter.toConnectData(
            SinkHarness.TOPIC, converter.fromConnectData(SinkHarness.TOPIC, schema, order));

    try (SinkHarness sink = new SinkHarness(directory, Map.of())) {
      sink.put(sink.record(arrived.schema(), arrived.value()));
      assertThat(
              DuckDb.query("SELECT total, tags, code['int'], code['string'] FROM " + sink.table()))
          .containsExactly(
              Arrays.asList(new BigDecimal("-12.30"), Arrays.asList("x", null), null, "A7"));
    }
  }
}
