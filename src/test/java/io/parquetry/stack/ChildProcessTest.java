package io.parquetry.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildProcessTest {
  @TempDir Path directory;

  @Test
  void anEarlyExitIsReportedWithTheLog() {
    ChildProcess process =
        ChildProcess.start("server", directory, List.of("sh", "-c", "echo no licence; exit 3"));
    assertThatThrownBy(() -> process.awaitReady(() -> false))
        .hasMessageContainingAll("server exited with status 3", "no licence");
  }

  @Test
  void killEndsAFrozenProgramAndItsChildren() {
    ChildProcess process =
        ChildProcess.start("server", directory, List.of("sh", "-c", "sleep 60 & echo $!; wait"));
    process.awaitReady(() -> process.log().endsWith("\n"));
    ProcessHandle child = ProcessHandle.of(Long.parseLong(process.log().strip())).orElseThrow();
    process.pause();
    process.kill();
    assertThat(process.isAlive()).isFalse();
    // A process that nobody has reaped yet still counts as alive, but it has no command any more.
    Wait.until("the child's end", Duration.ofSeconds(20), () -> child.info().command().isEmpty());
  }
}
