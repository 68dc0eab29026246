package io.parquetry.connect.storage.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetry.stack.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class DirectorySyncsTest {
  private static final Path DIRECTORY = Path.of("/lake/staging");

  private final List<Path> started = new CopyOnWriteArrayList<>();
  private final Semaphore mayEnd = new Semaphore(0);
  private volatile int failingSync;
  private final DirectorySyncs syncs =
      new DirectorySyncs(
          directory -> {
            started.add(directory);
            mayEnd.acquireUninterruptibly();
            if (started.size() == failingSync) {
              throw new IOException("disk failed");
            }
          });

  @Test
  void thoseWhoAskDuringASyncShareTheNextOne() throws Exception {
    FutureTask<Void> first = ask(Thread.State.WAITING);
    List<FutureTask<Void>> later =
        List.of(ask(Thread.State.BLOCKED), ask(Thread.State.BLOCKED), ask(Thread.State.BLOCKED));
    mayEnd.release();
    first.get();
    Wait.until("the second sync", () -> started.size() == 2);
    assertThat(later).noneMatch(FutureTask::isDone);
    mayEnd.release(3);
    for (FutureTask<Void> each : later) {
      each.get();
    }
    assertThat(started).containsExactly(DIRECTORY, DIRECTORY);
  }

  @Test
  void aFailedSyncServesNobody() throws Exception {
    failingSync = 2;
    List<FutureTask<Void>> asked =
        List.of(ask(Thread.State.WAITING), ask(Thread.State.BLOCKED), ask(Thread.State.BLOCKED));
    mayEnd.release(3);
    Wait.until("all answers", () -> asked.stream().allMatch(FutureTask::isDone));
    assertThat(started).hasSize(3);
  }

  @Test
  void eachLaterRequestSyncsAgainAndHearsOfItsFailure() throws IOException {
    failingSync = 2;
    mayEnd.release(2);
    syncs.syncParent(DIRECTORY.resolve("a"));
    assertThatThrownBy(() -> syncs.syncParent(DIRECTORY.resolve("b"))).hasMessage("disk failed");
  }

  /** Asks from a new thread, and returns once that waits: in a sync, or for its turn. */
  private FutureTask<Void> ask(Thread.State waiting) {
    FutureTask<Void> request =
        new FutureTask<>(
            () -> {
              syncs.syncParent(DIRECTORY.resolve("file"));
              return null;
            });
    Thread thread = new Thread(request);
    thread.start();
    Wait.until("the request to wait", () -> thread.getState() == waiting);
    return request;
  }
}
