package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectDefaultsTest {

  @Test
  void oneLineNamesBothDefaults() {
    assertThat(ConnectDefaults.advice(Map.of()).orElseThrow())
        .contains("isolation.level=read_committed", "replace.null.with.default=false")
        .hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource({
    "value.converter.replace.null.with.default,false",
    "value.converter,org.apache.kafka.connect.converters.ByteArrayConverter"
  })
  void nothingIsSaidWhenNeitherApplies(String key, String value) {
    assertThat(
            ConnectDefaults.advice(
                Map.of("consumer.override.isolation.level", "read_committed", key, value)))
        .isEmpty();
  }
}
