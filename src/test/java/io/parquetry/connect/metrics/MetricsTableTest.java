package io.parquetry.connect.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTableTest {

  @Test
  void theManualListsEveryMetricAsTheCodeDescribesIt() throws IOException {
    String rows =
        Stream.of(Metric.values())
            .map(
                metric ->
                    "| `%s` | %s | %s |\n"
                        .formatted(metric.metricName(), tasks(metric), metric.description()))
            .collect(Collectors.joining());
    assertThat(Files.readString(Path.of("docs/operations.md")))
        .contains("|---|---|---|\n" + rows + "\n");
  }

  private static String tasks(Metric metric) {
    if (Metric.ofSink().contains(metric)) {
      return Metric.ofSource().contains(metric) ? "both" : "sink";
    }
    return "source";
  }
}
