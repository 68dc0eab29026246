package io.parquetry.connect.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceConfigTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      topic= | topic | required
      topic=a,b | topic | one topic
      rejected.topic=rows | rejected.topic | another topic
      source.path=s3://b/p | source.path | relative to storage.url
      source.path=a/../../b | source.path | '..'
      source.path=a/[x | source.path | not closed
      source.path={time:YYYY-MM} | source.path | week-based
      source.path={time:yyyy | source.path | closing brace
      window.duration=5m | source.path | expected a time
      window.start=2015-01-01T10:00:00Z | window.start | needs window.duration
      window.duration=5m;source.path={time:HH};window.start=2015-01-01 | window.start | with its zone
      window.duration=5m;source.path={time:HHmmss};window.lookback=30d | window.lookback | Shorten it
      window.durtion=5m | window.durtion | window.duration
      output.schema="int" | output.schema | type record
      output.schema={ | output.schema | Avro schema
      poll.interval=soon | poll.interval | a duration
      """)
  void aMistakeIsReportedOnItsKey(String settings, String key, String message) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "topic", "rows", "storage.url", "/lake", "topic.creation.default.partitions", "1"));
    all.putAll(Forms.map(settings.split(";")));
    Map<String, String> mistakes = Forms.mistakes(SourceConfig.FORM, all);
    assertThat(mistakes).containsOnlyKeys(key);
    assertThat(mistakes.get(key)).contains(message);
  }
}
