package io.parquetry.connect.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parquetry.connect.metrics.Metric;
import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.sink.TaskThreads;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimTest {
  private final Stage stage = new Stage();

  @Test
  void aSleeperCannotCommitUnderAPrunedNumber() throws IOException {
    Claim sleeper = stage.claim();
    moveOnAndPrune(stage.claim());
    assertThatThrownBy(() -> stage.commit(sleeper, "{id}", "stale"))
        .isInstanceOf(ClaimLostException.class);
    assertThat(stage.published()).isEmpty();
  }

  @Test
  void aClaimDoesNotPublishASleepersEntryThatItTookForTheHead() throws IOException {
    Claim sleeper = stage.claim();
    Claim successor = stage.claim();
    // The third writer has seen entry 2 as the head, and is about to read it.
    stage.at(
        "before read",
        () -> {
          moveOnAndPrune(successor);
          assertThatThrownBy(() -> stage.commit(sleeper, "{id}", "stale"))
              .isInstanceOf(ClaimLostException.class);
        });
    assertThatThrownBy(stage::claim).isInstanceOf(ClaimLostException.class);
    assertThat(stage.published()).isEmpty();
  }

  @Test
  void aClaimPublishesWhatItsPredecessorCommitted() throws IOException {
    commitWithoutPublishing("a", "rows");
    assertThat(stage.claim().start()).isEqualTo(new Position(10, 1000));
    assertThat(stage.published()).isEqualTo(Map.of("a", "rows"));
  }

  @Test
  void aSweepDeletesLowerEpochsOnly() throws IOException {
    Claim first = stage.claim();
    Claim second = stage.claim();
    PendingFile kept = stage.stage(stage.claim(), "a", "rows");
    stage.stage(first, "b", "late");
    stage.store.inBucket("other").put(first.staging().next().path(), new byte[1]);
    second.sweep();
    assertThat(stage.staged()).extracting(StoredFile::path).containsExactly(kept.stagedName());
    assertThat(stage.store.inBucket("other").files()).isEmpty();
  }

  @Test
  void aReplacedWriterPublishesNothing() throws IOException {
    Claim replaced = stage.claim();
    stage.claim();
    assertThatThrownBy(() -> stage.commit(replaced, "{id}", "stale"))
        .isInstanceOf(ClaimLostException.class);
    assertThat(stage.published()).isEmpty();
  }

  @Test
  void aFailureEndsTheClaim() throws IOException {
    Claim claim = stage.claim();
    stage.at("before createIfAbsent", Stage::fail);
    assertThatThrownBy(() -> stage.commit(claim, "a", "first")).hasMessage("no answer");
    assertThatThrownBy(() -> stage.commit(claim, "b", "second"))
        .isInstanceOf(ClaimLostException.class);
    assertThat(stage.claim().start()).isEqualTo(Position.START);
  }

  @Test
  void anAppendThatSucceedsAndReportsFailureHolds() throws IOException {
    Claim claim = stage.claim();
    stage.at("after createIfAbsent", Stage::fail);
    stage.commit(claim, "a", "rows");
    assertThat(stage.published()).containsOnlyKeys("a");
  }

  @Test
  void aTakenNameFailsBeforeTheCommitPoint() throws IOException {
    stage.store.put("a", new byte[1]);
    assertThatThrownBy(() -> stage.commit(stage.claim(), "a", "rows"))
        .isInstanceOf(ConnectException.class)
        .hasMessageContainingAll("memory://store/a", "file.overwrite");
    assertThat(stage.claim().start()).isEqualTo(Position.START);
  }

  @Test
  void aReplacedWriterThatFindsItsSuccessorsFileOnlyLosesItsClaim() throws IOException {
    Claim replaced = stage.claim();
    stage.commit(stage.claim(), "a", "rows");
    assertThatThrownBy(() -> stage.commit(replaced, "a", "rows"))
        .isInstanceOf(ClaimLostException.class);
  }

  @Test
  void aNameTakenAfterTheCommitPointGetsTheIdAdded() throws IOException {
    PendingFile file = commitWithoutPublishing("v1.0/a.txt", "ours");
    stage.store.put("v1.0/a.txt", "else".getBytes(StandardCharsets.UTF_8));
    stage.claim();
    assertThat(stage.published())
        .isEqualTo(Map.of("v1.0/a.txt", "else", "v1.0/a+" + file.id() + ".txt", "ours"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a+{id}"})
  void aFileUnderBothItsNamesIsPublishedOnce(String name) throws IOException {
    PendingFile file = commitWithoutPublishing(name, "rows");
    stage.store.put(file.finalName(), "rows".getBytes(StandardCharsets.UTF_8));
    stage.claim();
    assertThat(stage.published()).containsOnlyKeys(file.finalName());
    assertThat(stage.metrics.get(Metric.FILES_PUBLISHED)).isOne();
    assertThat(stage.staged()).isEmpty();
  }

  @Test
  void withOverwriteTheLastFileOfANameStays() throws IOException {
    stage.store.put("a", new byte[1]);
    Claim claim = stage.logs(true).claim(Stage.PARTITION);
    claim.commit(
        List.of(stage.stage(claim, "a", "older"), stage.stage(claim, "a", "newer")),
        new Position(10, 0));
    assertThat(stage.published()).isEqualTo(Map.of("a", "newer"));
  }

  @Test
  void aCommittedFileThatIsGoneFailsUntilOffsetsAreAltered() throws IOException {
    stage.store.delete(commitWithoutPublishing("a", "rows").stagedName());
    assertThatThrownBy(stage::claim)
        .isInstanceOf(ConnectException.class)
        .hasMessageContainingAll(
            "memory://store/a", "offsets 3 to 9", "{\"kafka_offset\":3}", "{\"kafka_offset\":10}");
    stage.logs(false).alterOffsets(Map.of(Stage.PARTITION, 3L), Runnable::run);
    assertThat(stage.claim().start()).isEqualTo(new Position(3, Position.UNKNOWN));
  }

  @Test
  void anEmptyRequestResetsEveryPartitionAndShutsOutItsWriter() throws IOException {
    Claim writer = stage.claim();
    stage.commit(writer, "a", "rows");
    stage.store.put("_connect/lake/orders/schema/1.json", new byte[1]);
    stage.logs(false).alterOffsets(Map.of(), Runnable::run);
    assertThatThrownBy(() -> stage.commit(writer, "b", "rows"))
        .isInstanceOf(ClaimLostException.class);
    assertThat(stage.claim().start()).isEqualTo(Position.START);
  }

  @Test
  void aCommitOfManyFilesIsPublishedWholeOnRealThreads() throws IOException {
    try (TaskThreads threads = new TaskThreads("test")) {
      Claim claim =
          new CommitLogs(
                  stage.store,
                  "lake",
                  List.of(),
                  false,
                  threads.requests(),
                  threads.random(),
                  new TaskMetrics())
              .claim(Stage.PARTITION);
      List<PendingFile> files =
          IntStream.range(0, 100_000).mapToObj(i -> stage.stage(claim, "d/{id}", "x")).toList();
      claim.commit(files, new Position(100_000, 0));
    }
    assertThat(stage.published()).hasSize(100_000);
    assertThat(stage.staged()).isEmpty();
  }

  private PendingFile commitWithoutPublishing(String name, String text) throws IOException {
    Claim claim = stage.claim();
    PendingFile file = stage.stage(claim, name, text);
    stage.at("before move", Stage::fail);
    assertThat(catchThrowable(() -> claim.commit(List.of(file), new Position(10, 1000))))
        .hasMessage("no answer");
    return file;
  }

  private void moveOnAndPrune(Claim claim) throws IOException {
    for (int offset = 1; offset <= 45; offset++) {
      claim.commit(List.of(), new Position(offset, 0));
    }
    assertThat(stage.store.list(Stage.DIRECTORY + "/log")).hasSizeBetween(20, 39);
  }
}
