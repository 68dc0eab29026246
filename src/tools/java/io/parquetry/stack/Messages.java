package io.parquetry.stack;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/** Message bytes as producers write them. */
public final class Messages {
  private static final JsonConverter JSON = new JsonConverter();

  static {
    JSON.configure(Map.of("replace.null.with.default", "false"), false);
  }

  private Messages() {}

  /** The struct as JsonConverter writes it, with its schema. */
  public static byte[] json(Struct struct) {
    return JSON.fromConnectData("", struct.schema(), struct);
  }

  public static byte @Nullable [] text(@Nullable String text) {
    return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
  }
}
