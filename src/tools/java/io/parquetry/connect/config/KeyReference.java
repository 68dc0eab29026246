package io.parquetry.connect.config;

import io.parquetry.docs.Markdown;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;

/** A connector's keys as Markdown. It lives in this package because keys are not public. */
public final class KeyReference {
  private KeyReference() {}

  public static String sink() {
    return SinkConfig.FORM.groups().stream()
        .map(group -> section(group, List.of()))
        .collect(Collectors.joining("\n"));
  }

  /** Keys that the sink has in the same words are only named. */
  public static String source() {
    List<Key<?>> sinkKeys =
        SinkConfig.FORM.groups().stream().flatMap(group -> group.keys().stream()).toList();
    return SourceConfig.FORM.groups().stream()
        .map(group -> section(group, sinkKeys))
        .collect(Collectors.joining("\n"));
  }

  private static String section(KeyGroup group, List<Key<?>> sinkKeys) {
    Map<Boolean, List<Key<?>>> shared =
        group.keys().stream().collect(Collectors.partitioningBy(sinkKeys::contains));
    StringBuilder text = new StringBuilder("### " + group.title() + "\n");
    if (!shared.get(true).isEmpty()) {
      text.append(
          shared.get(true).stream()
              .map(key -> Markdown.code(key.name()))
              .collect(Collectors.joining(", ", "\nAs in the sink: ", ".\n")));
    }
    if (!shared.get(false).isEmpty()) {
      text.append('\n')
          .append(
              Markdown.table(
                  List.of("Key", "Default", "Meaning"),
                  shared.get(false).stream().map(KeyReference::row).toList()));
    }
    return text.toString();
  }

  private static List<String> row(Key<?> key) {
    String fallback =
        key.defaultText() == null || key.defaultText().isEmpty()
            ? ""
            : Markdown.code(key.defaultText());
    String meaning = key.doc();
    List<String> choices = key.parser().choices().stream().map(Markdown::code).toList();
    if (!choices.contains("`true`") && !choices.stream().allMatch(meaning::contains)) {
      meaning += " One of " + String.join(", ", choices) + ".";
    }
    if (key.parser().type() == ConfigDef.Type.PASSWORD) {
      meaning += " Secret.";
    }
    return List.of(Markdown.code(key.name()), key.required() ? "required" : fallback, meaning);
  }
}
