package io.parquetry.connect.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds misspelled settings and those of Confluent's sinks, which would be ignored in silence. */
final class UnknownKeys {
  /** How much of a name is compared, which bounds the search for the nearest. */
  private static final int COMPARED_LENGTH = 120;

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
      ConfluentKeys.Counterpart ours = ConfluentKeys.COUNTERPARTS.get(name);
      // Their hadoop.conf.dir would pass as one of our hadoop.conf.<name>, so they come first.
      if (ours != null && isKnown(ours.key())) {
        values.reject(name, ours.advice());
      } else if (prefixes.contains(prefix(name)) && !isKnown(name)) {
        values.reject(name, "There is no such setting. The nearest one is " + nearest(name) + ".");
      }
    }
  }

  private boolean isKnown(String name) {
    return keys.stream().anyMatch(key -> key.match(name).isPresent());
  }

  private String nearest(String name) {
    String compared = name.substring(0, Math.min(name.length(), COMPARED_LENGTH));
    return keys.stream()
        .flatMap(key -> spellings(key, compared))
        .min(
            Comparator.comparing(
                key ->
                    LevenshteinDistance.getDefaultInstance()
                        .apply(key.toLowerCase(Locale.ROOT), compared.toLowerCase(Locale.ROOT))))
        .orElseThrow();
  }

  /**
   * A key's name. For a family, its names with what the user may have meant for the placeholders.
   */
  private static Stream<String> spellings(Key<?> key, String name) {
    int placeholder = key.name().indexOf('<');
    List<String> levels = List.of(name.split("\\."));
    int first =
        placeholder < 0 ? levels.size() : key.name().substring(0, placeholder).split("\\.").length;
    if (first >= levels.size() || !prefix(key.name()).equals(prefix(name))) {
      return Stream.of(key.name());
    }
    String number =
        levels.stream()
            .filter(level -> level.matches("\\d+"))
            .reduce("1", (earlier, later) -> later);
    return IntStream.rangeClosed(first + 1, levels.size())
        .mapToObj(end -> Matcher.quoteReplacement(String.join(".", levels.subList(first, end))))
        .map(filling -> key.name().replace("<n>", number).replaceAll("<\\w+>", filling));
  }

  private static String prefix(String name) {
    return name.substring(0, name.indexOf('.') + 1).toLowerCase(Locale.ROOT);
  }
}
