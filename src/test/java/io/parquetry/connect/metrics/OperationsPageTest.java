package io.parquetry.connect.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.stack.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperationsPageTest {
  private static final Path PAGE = Path.of("docs/operations.md");

  @Test
  void theManualListsEveryMetricAsTheCodeDescribesIt() throws IOException {
    String rows =
        Stream.of(Metric.values())
            .map(
                metric ->
                    "| `%s` | %s | %s |\n"
                        .formatted(metric.metricName(), tasks(metric), metric.description()))
            .collect(Collectors.joining());
    assertThat(Files.readString(PAGE)).contains("|---|---|---|\n" + rows + "\n");
  }

  @Test
  void eachFailureMessageThatItQuotesIsInTheCode() throws IOException {
    StringBuilder code = new StringBuilder();
    for (Path source : FileTrees.files(Path.of("src/main/java"))) {
      code.append(Files.readString(source));
    }
    String failures = Files.readString(PAGE).split("## Failures")[1];
    assertThat(
            Pattern.compile("(?m)^[|] `([^`]+)` [|]")
                .matcher(failures)
                .results()
                .map(row -> row.group(1)))
        .hasSizeGreaterThan(10)
        .allMatch(words -> code.indexOf(words) >= 0);
  }

  private static String tasks(Metric metric) {
    if (Metric.ofSink().contains(metric)) {
      return Metric.ofSource().contains(metric) ? "both" : "sink";
    }
    return "source";
  }
}
