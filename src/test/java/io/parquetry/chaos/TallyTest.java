package io.parquetry.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TallyTest {

  @Test
  void aLostRecordDoesNotHideBehindADoubledOne(@TempDir Path directory) throws IOException {
    Path file = Files.createDirectory(directory.resolve(Load.TOPIC)).resolve("a.parquet");
    DuckDb.execute("COPY (SELECT unnest([0, 1, 1, 3]) AS id) TO " + DuckDb.literal(file));
    Tally tally =
        Tally.count(new Lake("local", Map.of(), down -> {}, () -> directory), Map.of(), 0, 4);
    assertThat(List.of(tally.lost(), tally.doubled())).containsExactly(1L, 1L);
    assertThat(tally.isClean()).isFalse();
  }
}
