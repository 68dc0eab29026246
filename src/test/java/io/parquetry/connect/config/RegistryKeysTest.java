package io.parquetry.connect.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.input.avro.AvroSchemas;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryKeysTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      schema.registry.url= | schema.registry.url | input.schema
      schema.registry.url=127.0.0.1:8081 | schema.registry.url | https://
      schema.registry.url=http://me:hunter2@127.0.0.1 | schema.registry.url | schema.registry.password
      schema.registry.password=hunter2 | schema.registry.user | both
      input.schema.name={value.type} | input.schema.name | outside
      input.schema.name=s;input.schema.id.header=h | input.schema.name | Remove one
      schema.registry.ssl.truststore.location=/missing.jks | schema.registry.ssl.truststore.location | cannot be loaded
      schema.registry.ssl.keystore.type=PEM;schema.registry.ssl.keystore.key=hunter2;schema.registry.ssl.keystore.certificate.chain=hunter2 | schema.registry.ssl.keystore.type | cannot be loaded
      schema.registry.url=http://127.0.0.1;schema.registry.ssl.truststore.type=JKS | schema.registry.ssl.truststore.type | https://
      """)
  void aMistakeLandsOnItsKey(String settings, String key, String message) {
    String all =
        settings.contains("registry.url")
            ? settings
            : settings + ";schema.registry.url=https://127.0.0.1";
    Map<String, String> mistakes = Forms.mistakes(Forms.AVRO, all.split(";"));
    assertThat(mistakes).containsOnlyKeys(key);
    assertThat(mistakes.get(key)).contains(message).doesNotContain("hunter2");
  }

  @Test
  void aRegistryThatWouldNotBeAskedIsAMistake() {
    for (boolean avro : List.of(true, false)) {
      Values values = new Values(Map.of("schema.registry.url", "http://127.0.0.1"));
      RegistryKeys.read(values, avro, AvroSchemas.parse("\"int\""));
      assertThat(values.mistakes()).containsOnlyKeys("schema.registry.url");
    }
  }
}
