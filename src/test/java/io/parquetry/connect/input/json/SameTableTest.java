package io.parquetry.connect.input.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.RandomRecords;
import io.parquetry.connect.testing.SinkHarness;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes of a message give the table that JsonConverter's objects give. */
class SameTableTest {
  @TempDir Path root;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 25));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void structsAndTheirEnvelopes(long seed) {
    List<Struct> structs = new RandomRecords(seed).next(60);
    JsonConverter converter = converter(true, seed % 2 == 0 ? "base64" : "numeric");
    Table expected = land("connect", Map.of(), structs, SinkHarness::put);
    Table actual =
        land(
            "json",
            Map.of(),
            structs,
            (sink, struct) ->
                sink.put(
                    sink.record(null, converter.fromConnectData("t", struct.schema(), struct))));
    assertThat(expected.rows()).hasSize(60);
    assertThat(actual).isEqualTo(expected);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void mapsAndTheirBytes(long seed) {
    JsonConverter converter = converter(false, "base64");
    List<byte[]> messages =
        new RandomRecords(seed)
            .next(60).stream()
                .map(struct -> converter.fromConnectData("t", struct.schema(), struct))
                .toList();
    // The converter's Maps do not keep the order of fields, which decides the order of columns.
    ObjectMapper mapper = new ObjectMapper();
    List<byte[]> inMapOrder =
        messages.stream()
            .map(
                message ->
                    mapper
                        .valueToTree(converter.toConnectData("t", message).value())
                        .toString()
                        .getBytes(StandardCharsets.UTF_8))
            .toList();
    Table expected =
        land(
            "connect",
            Map.of(),
            messages,
            (sink, message) ->
                sink.put(sink.record(null, converter.toConnectData("t", message).value())));
    assertThat(expected.rows()).hasSize(60);
    assertThat(
            land(
                "json",
                Map.of(),
                inMapOrder,
                (sink, message) -> sink.put(sink.record(null, message))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"record", "map", "native", "table"})
  void debeziumEvents(String layout) throws IOException {
    JsonConverter converter = converter(true, "base64");
    List<byte[]> messages = debezium("/value");
    Map<String, String> settings =
        Map.of(
            "format.as",
            layout,
            "directory.template",
            "{schema.name}",
            "members",
            layout.equals("record")
                ? "row=value.after.id"
                : "row=value.id,operation=metadata.OperationName");
    Table expected =
        land(
            "connect",
            settings,
            messages,
            (sink, message) -> {
              SchemaAndValue value = converter.toConnectData("t", message);
              sink.put(sink.record(value.schema(), value.value()));
            });
    assertThat(expected.rows()).hasSize(8);
    assertThat(
            land(
                "json",
                settings,
                messages,
                (sink, message) -> sink.put(sink.record(null, message))))
        .isEqualTo(expected);
  }

  @Test
  void debeziumEventsWithoutTheirSchemas() throws IOException {
    Table table =
        land(
            "json",
            Map.of("format.as", "table", "directory.template", "{metadata.TableName}"),
            debezium("/value/payload"),
            (sink, message) -> sink.put(sink.record(null, message)));
    assertThat(table.rows()).hasSize(8);
    assertThat(
            DuckDb.column(
                "SELECT _op FROM "
                    + DuckDb.table(root.resolve("json/public.orders"))
                    + " ORDER BY _offset"))
        .containsExactly(
            "INSERT", "INSERT", "UPDATE", "DELETE", "INSERT", "DELETE", "INSERT", "TRUNCATE");
  }

  private static List<byte[]> debezium(String pointer) throws IOException {
    List<byte[]> messages = new ArrayList<>();
    for (String line :
        Files.readAllLines(
            Path.of("src/tools/resources/debezium/debezium-postgres-events.jsonl"))) {
      JsonNode part = new ObjectMapper().readTree(line).at(pointer);
      messages.add(part.isObject() ? part.toString().getBytes(StandardCharsets.UTF_8) : null);
    }
    return messages;
  }

  private static JsonConverter converter(boolean schemas, String decimals) {
    JsonConverter converter = new JsonConverter();
    converter.configure(
        Map.of(
            "schemas.enable",
            schemas,
            "decimal.format",
            decimals,
            "replace.null.with.default",
            false),
        false);
    return converter;
  }

  private <T> Table land(
      String format,
      Map<String, String> settings,
      List<T> messages,
      BiConsumer<SinkHarness, T> put) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("input.format", format);
    try (SinkHarness sink = new SinkHarness(root.resolve(format), all)) {
      messages.forEach(message -> put.accept(sink, message));
      assertThat(sink.bad()).isEmpty();
      return new Table(
          sink.commit().stream().map(DuckDb::types).toList(),
          DuckDb.column("SELECT t::VARCHAR FROM " + sink.table() + " t"));
    }
  }

  private record Table(List<Map<String, String>> types, List<Object> rows) {}
}
