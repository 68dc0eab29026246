package io.parquetry.connect.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.SinkHarness;
import io.parquetry.stack.SampleConfig;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each sample lands a message of the kind that it is for. */
class InputSamplesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      value = {
        "json-inferred.json | {'at':1709287200000,'properties':{'k':1}} | year(t.at) + (properties->>'k')::INT | 2025",
        "json-with-schema.json | {'product_id':'23','price':1.5} | product_id * price | 34.50",
        "csv-lines.json | roof;2024-03-01 10:00;-1.5 | hour(t.at) + celsius | 8.5",
        "grok-access-log.json | 192.0.2.7 - - [01/Mar/2024:23:30:00 -0100] 'GET / HTTP/1.1' 200 5 '-' 'curl/8' | response + day(t.day) | 202"
      })
  void sampleLandsItsMessage(
      String sample, String message, String expression, String expected, @TempDir Path root) {
    try (SinkHarness sink =
        new SinkHarness(
            root, SampleConfig.named(sample).with("storage.url", root.toString()).config())) {
      sink.putText(ReaderRig.json(message));
      assertThat(sink.bad()).isEmpty();
      assertThat(DuckDb.column("SELECT (" + expression + ")::VARCHAR FROM " + sink.table() + " t"))
          .containsExactly(expected);
    }
  }
}
