package io.parquetry.connect.config;

import java.util.Objects;

/** What Connect's own settings, which stand among ours, say about a connector. */
final class ConnectKeys {
  static final String NAME = "name";

  private ConnectKeys() {}

  /** The connector's name, or empty. */
  static String name(Values values) {
    return text(values, NAME);
  }

  static boolean headersAreBytes(Values values) {
    return text(values, "header.converter").endsWith("ByteArrayConverter");
  }

  /**
   * Only if that is sure: the worker's converter is unknown here, and a transform may give bytes.
   */
  static boolean valuesArriveParsed(Values values) {
    return text(values, "value.converter")
            .matches("(.*\\.)?(Json|Avro|JsonSchema|Protobuf)Converter")
        && text(values, "transforms").isEmpty();
  }

  private static String text(Values values, String name) {
    return Objects.requireNonNullElse(values.text(name), "");
  }
}
