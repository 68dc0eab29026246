package io.parquetry.connect.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatePathsTest {

  @ParameterizedTest
  @CsvSource({
    "orders-sink_1.0,orders-sink_1.0",
    "..,%2E.",
    "a/../b,a%2F..%2Fb",
    "a b+c,a%20b%2Bc",
    "x=*:ü%,x%3D%2A%3A%C3%BC%25"
  })
  void aConnectorsNameIsOneLevel(String name, String level) {
    assertThat(StatePaths.topic(name, "orders")).isEqualTo("_connect/" + level + "/orders");
  }

  @Test
  void longNamesFitAFileSystemAndStayApart() {
    String stem = "語".repeat(100);
    assertThat(StatePaths.connector(stem + "a"))
        .hasSize("_connect/".length() + 255)
        .isNotEqualTo(StatePaths.connector(stem + "b"));
  }
}
