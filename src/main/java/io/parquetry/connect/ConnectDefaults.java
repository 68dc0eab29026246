package io.parquetry.connect;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Two of Connect's defaults change data before a sink sees it. This says so, where they apply. */
final class ConnectDefaults {
  private static final String ISOLATION = "consumer.override.isolation.level";
  private static final String NULLS = "value.converter.replace.null.with.default";

  private ConnectDefaults() {}

  static Optional<String> advice(Map<String, String> settings) {
    List<String> effects = new ArrayList<>();
    if (settings.get(ISOLATION) == null) {
      effects.add(
          "records of aborted transactions are written (set " + ISOLATION + "=read_committed)");
    }
    String converter = Objects.requireNonNullElse(settings.get("value.converter"), "");
    boolean readsFields =
        !converter.contains("ByteArray") && !converter.contains("StringConverter");
    if (readsFields && settings.get(NULLS) == null) {
      effects.add(
          "a null becomes its field's default (set value.converter, and " + NULLS + "=false)");
    }
    return effects.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Unless the worker's settings say otherwise, " + String.join(", and ", effects) + ".");
  }
}
