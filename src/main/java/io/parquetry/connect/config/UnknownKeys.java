package io.parquetry.connect.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds misspelled settings, which would otherwise be ignored in silence. */
final class UnknownKeys {
  private final List<Key<?>> keys;
  private final Set<String> prefixes;

  UnknownKeys(List<Key<?>> keys) {
    this.keys = keys;
    this.prefixes =
        keys.stream()
            .map(key -> prefix(key.name()))
            .filter(prefix -> !prefix.isEmpty())
            .collect(Collectors.toSet());
  }

  void reject(Values values) {
    for (String name : values.names()) {
      if (prefixes.contains(prefix(name))
          && keys.stream().allMatch(key -> key.match(name).isEmpty())) {
        values.reject(name, "There is no such setting. The nearest one is " + nearest(name) + ".");
      }
    }
  }

  private String nearest(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return keys.stream()
        .map(Key::name)
        .min(
            Comparator.comparing(
                key -> LevenshteinDistance.getDefaultInstance().apply(key, lowerCase)))
        .orElseThrow();
  }

  private static String prefix(String name) {
    return name.substring(0, name.indexOf('.') + 1).toLowerCase(Locale.ROOT);
  }
}
