package io.parquetry.connect.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogEntryTest {
  private static final String STAGING = "_connect/lake/orders/0/staging/";

  @Test
  void version1IsWrittenAndReadAsInItsGoldenFile() throws IOException {
    List<LogEntry> entries =
        List.of(
            new LogEntry("00c0ffee00c0ffee", Position.START, List.of()),
            new LogEntry(
                "00c0ffee00c0ffee",
                new Position(42, 1_700_000_000_000L),
                List.of(
                    new PendingFile(
                        "a-0",
                        null,
                        STAGING + "1-a-0.tmp",
                        "orders/städte/x.parquet",
                        30,
                        900,
                        0,
                        41),
                    new PendingFile(
                        "a-1", "eu", STAGING + "1-a-1.tmp", "orders/y.parquet", 12, 500, 3, 40))));
    List<String> golden;
    try (InputStream file = getClass().getResourceAsStream("/golden/commit-log-v1.jsonl")) {
      golden = new String(file.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
    for (int i = 0; i < entries.size(); i++) {
      assertThat(entries.get(i).toJson()).asString(StandardCharsets.UTF_8).isEqualTo(golden.get(i));
      assertThat(parse(golden.get(i))).isEqualTo(entries.get(i));
    }
  }

  @Test
  void aHigherVersionIsRefusedWhateverItsShape() {
    assertThatThrownBy(() -> parse("{\"pending\":7,\"version\":2}"))
        .isInstanceOf(ConnectException.class)
        .hasMessageContainingAll("the/entry", "version 2", "newer release");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "null", "{}", "{\"version\":1}", "{\"version\":1,\"writer\":\"a\",\"pend"})
  void aDamagedEntryIsNotTakenForAnEmptyLog(String json) {
    assertThatThrownBy(() -> parse(json))
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("the/entry is damaged");
  }

  private static LogEntry parse(String json) throws IOException {
    return LogEntry.parse(json.getBytes(StandardCharsets.UTF_8), "the/entry");
  }
}
