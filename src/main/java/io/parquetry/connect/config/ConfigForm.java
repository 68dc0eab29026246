package io.parquetry.connect.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** All keys of one connector: its ConfigDef, its validation, and the way to its settings. */
public final class ConfigForm<S> {
  private final List<KeyGroup> groups;
  private final Function<Values, S> reader;

  ConfigForm(List<KeyGroup> groups, Function<Values, S> reader) {
    this.groups = groups;
    this.reader = reader;
  }

  List<KeyGroup> groups() {
    return groups;
  }

  public ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    for (KeyGroup group : groups) {
      int order = 0;
      for (Key<?> key : group.keys()) {
        if (!key.isFamily()) {
          List<String> choices = key.parser().choices();
          definition.define(
              key.name(),
              key.parser().type(),
              key.required() ? ConfigDef.NO_DEFAULT_VALUE : key.defaultText(),
              key.importance(),
              key.doc(),
              group.title(),
              ++order,
              choices.isEmpty() ? ConfigDef.Width.LONG : ConfigDef.Width.SHORT,
              key.label(),
              new Choices(choices));
        }
      }
    }
    return definition;
  }

  /** The settings, or a {@link ConfigException} that lists every mistake. */
  public S parse(Map<String, String> settings) {
    Values values = new Values(settings);
    S parsed = read(values);
    if (parsed == null) {
      throw new ConfigException(
          values.mistakes().entrySet().stream()
              .map(mistake -> mistake.getKey() + ": " + String.join(" ", mistake.getValue()))
              .collect(Collectors.joining("\n")));
    }
    return parsed;
  }

  /**
   * Reports every mistake on its own key.
   *
   * @param trial tries sound settings out, and returns a message for each key that fails
   */
  public Config validate(Map<String, String> settings, Function<S, Map<String, String>> trial) {
    Values values = new Values(settings);
    S parsed = read(values);
    if (parsed != null) {
      trial.apply(parsed).forEach(values::reject);
    }
    Map<String, ConfigValue> report = new LinkedHashMap<>();
    keys().filter(key -> !key.isFamily()).forEach(key -> report.put(key.name(), echo(key, values)));
    values
        .mistakes()
        .forEach(
            (name, messages) ->
                messages.forEach(report.computeIfAbsent(name, ConfigValue::new)::addErrorMessage));
    return new Config(List.copyOf(report.values()));
  }

  private @Nullable S read(Values values) {
    keys()
        .forEach(
            key -> {
              if (key.isFamily()) {
                values.matching(key);
              } else {
                values.find(key);
              }
            });
    new UnknownKeys(keys().toList()).reject(values);
    S parsed = values.section(reader);
    return values.mistakes().isEmpty() ? parsed : null;
  }

  private Stream<Key<?>> keys() {
    return groups.stream().flatMap(group -> group.keys().stream());
  }

  private static ConfigValue echo(Key<?> key, Values values) {
    String text = Optional.ofNullable(values.text(key.name())).orElse(key.defaultText());
    Object shown =
        text != null && key.parser().type() == ConfigDef.Type.PASSWORD ? new Password(text) : text;
    return new ConfigValue(
        key.name(), shown, new ArrayList<>(key.parser().choices()), new ArrayList<>());
  }

  private record Choices(List<String> choices) implements ConfigDef.Recommender {
    @Override
    public List<Object> validValues(String name, Map<String, Object> parsed) {
      return List.copyOf(choices);
    }

    @Override
    public boolean visible(String name, Map<String, Object> parsed) {
      return true;
    }
  }
}
