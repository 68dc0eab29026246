package io.parquetry.connect.sink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Shows that the tests have teeth. Each essential rule of docs/guarantee.md is cut out of the real
 * source, which is compiled again, and then a test must fail.
 */
class RuleRemovalTest {
  private static final String SIMULATION =
      "sink.simulation.SimulationTest#theFourInvariantsHoldThroughEveryFault";

  enum Rule {
    AN_APPEND_MUST_BE_THE_HEAD(
        "commit/CommitLog.java",
        "if (last(sequences) != sequence)",
        "if (false)",
        "sink.simulation.EveryStepTest#aFreezeUntilTheSuccessorHasCommittedAndPruned"),
    A_CLAIM_LISTS_AGAIN_BEFORE_IT_PUBLISHES(
        "commit/CommitLog.java",
        "requireHead(sequence);",
        "",
        "commit.ClaimTest#aClaimDoesNotPublishASleepersEntryThatItTookForTheHead"),
    A_CLAIM_PUBLISHES_PENDING_FILES(
        "commit/Claim.java", "publisher.publish(pending)", "List.of()", SIMULATION),
    A_SWEEP_SPARES_LATER_EPOCHS(
        "commit/StagingArea.java", "epochOf(file) < epoch", "epochOf(file) != epoch", SIMULATION),
    FILES_ARE_PUBLISHED_ONLY_IF_THE_APPEND_HOLDS(
        "commit/Claim.java",
        "append(position, files);",
        "try { append(position, files); } catch (IOException e) { publisher.publish(files); throw e; }",
        SIMULATION),
    A_FAILED_APPEND_ENDS_THE_CLAIM(
        "commit/Claim.java", "if (ended)", "if (false)", "commit.ClaimTest#aFailureEndsTheClaim"),
    A_FAILED_UPLOAD_ENDS_THE_CLAIM(
        "sink/ClaimWriter.java",
        "lastWork.thenCombineAsync(",
        "lastWork.exceptionally(e -> null).thenCombineAsync(",
        SIMULATION),
    A_RECOVERY_REWINDS(
        "sink/PartitionWriter.java", "position.rewindTo(oldest.firstOffset());", "", SIMULATION),
    THE_GROUP_STAYS_BELOW_UNPUBLISHED_RECORDS(
        "sink/PartitionWriter.java",
        "Math.min(unpublished, position.rewind())",
        "position.rewind()",
        SIMULATION),
    THE_GROUP_STAYS_BELOW_A_REWIND(
        "sink/PartitionWriter.java",
        "Math.min(unpublished, position.rewind())",
        "unpublished",
        SIMULATION),
    THE_GROUP_FOLLOWS_THE_WORKER(
        "sink/PartitionWriter.java",
        "Math.min(workerOffset,",
        "Math.min(Long.MAX_VALUE,",
        SIMULATION);

    private final String file;
    private final String original;
    private final String replacement;
    private final String test;

    Rule(String file, String original, String replacement, String test) {
      this.file = file;
      this.original = original;
      this.replacement = replacement;
      this.test = test;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTestFailsWithout(Rule rule, @TempDir Path directory) throws Exception {
    Mutant mutant = new Mutant(directory, rule.file, rule.original, rule.replacement);
    String[] test = ("io.parquetry.connect." + rule.test).split("#");
    Throwable failure = mutant.failureOf(test[0], test[1]);
    assertThat(failure).isInstanceOf(AssertionError.class);
    if (rule.test.startsWith("sink.simulation.")) {
      assertThat(failure).hasMessageContaining("Broken: ");
    }
  }
}
