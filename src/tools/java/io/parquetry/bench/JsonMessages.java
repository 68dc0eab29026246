package io.parquetry.bench;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;

/** Rows as JsonConverter writes them, with or without the envelope that holds their schema. */
public final class JsonMessages {
  private JsonMessages() {}

  public static JsonConverter converter(boolean envelope) {
    JsonConverter converter = new JsonConverter();
    converter.configure(
        Map.of("schemas.enable", envelope, "replace.null.with.default", false), false);
    return converter;
  }

  public static Stream<byte[]> of(Stream<Struct> rows, boolean envelope) {
    JsonConverter converter = converter(envelope);
    return rows.map(row -> converter.fromConnectData(Feed.TOPIC, row.schema(), row));
  }
}
