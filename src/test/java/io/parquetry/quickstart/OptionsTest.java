package io.parquetry.quickstart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OptionsTest {
  @TempDir Path directory;

  @Test
  void aFileAndSettingsComeInAnyOrder() {
    Options options =
        Options.parse(
            List.of("csv.delimiter=;", "my data.csv", "--keep", "filter=a = 1"), directory);
    assertThat(options)
        .isEqualTo(
            new Options(
                false,
                true,
                Optional.of(directory.resolve("my data.csv")),
                Map.of("csv.delimiter", ";", "filter", "a = 1")));
  }

  @Test
  void aFileWithAnEqualsSignInItsNameIsNoSetting() throws IOException {
    Path file = Files.createFile(directory.resolve("day=1.json"));
    assertThat(Options.parse(List.of("day=1.json"), directory).file()).contains(file);
  }

  @Test
  void mistakesAreNamed() {
    assertThatThrownBy(() -> Options.parse(List.of("--kep"), directory))
        .hasMessageContainingAll("--kep", "--keep");
    assertThatThrownBy(() -> Options.parse(List.of("a.csv", "b.csv"), directory))
        .hasMessageContaining("one file");
    assertThatThrownBy(() -> Options.parse(List.of("storage.url=/lake"), directory))
        .hasMessageContaining("target/quickstart");
  }
}
