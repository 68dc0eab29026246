package io.parquetry.connect.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetry.chaos.LocalMount;
import io.parquetry.stack.FileTrees;
import io.parquetry.stack.Messages;
import io.parquetry.stack.SharedStack;
import io.parquetry.stack.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What operators do to a running sink, on a real worker. */
class OperationsIT {
  @TempDir Path directory;

  @Test
  void aRenamedTopicLandsUnderItsNewNameAndCommitsTheOriginal() {
    try (NumberedPipe pipe = pipe("ops-renamed", 2)) {
      pipe.configure(
          "transforms", "rename",
          "transforms.rename.type", "org.apache.kafka.connect.transforms.RegexRouter",
          "transforms.rename.regex", "ops-(.*)",
          "transforms.rename.replacement", "new-$1",
          "rollover.interval", "2s");
      pipe.send(3);
      pipe.assertEachRecordLandsOnce();
      assertThat(FileTrees.dataFiles(directory))
          .hasSize(2)
          .allMatch(file -> file.getParent().endsWith("new-renamed"));
      assertThat(directory.resolve("_connect/ops-renamed/ops-renamed/1/log")).isNotEmptyDirectory();
    }
  }

  @Test
  void aResetWritesTheTopicAgainAndAnAlteredOffsetPartOfIt() {
    try (NumberedPipe pipe = pipe("ops-offsets", 1)) {
      pipe.send(3);
      pipe.configure();
      pipe.assertEachRecordLandsOnce();

      pipe.changeOffsets("DELETE", null);
      pipe.awaitCommitted(3);
      assertThat(pipe.ids()).containsExactly(0L, 0L, 1L, 1L, 2L, 2L);

      Map<String, Object> partition = Map.of("kafka_topic", "ops-offsets", "kafka_partition", 0);
      pipe.changeOffsets(
          "PATCH",
          Map.of(
              "offsets",
              List.of(Map.of("partition", partition, "offset", Map.of("kafka_offset", 2)))));
      pipe.awaitCommitted(3);
      assertThat(pipe.ids()).containsExactly(0L, 0L, 1L, 1L, 2L, 2L, 2L);
    }
  }

  @Test
  void aRecreatedTopicFailsTheTaskAndTheCallInTheMessageMendsIt() throws Exception {
    try (NumberedPipe pipe = pipe("ops-recreated", 1)) {
      pipe.send(5);
      pipe.configure("consumer.override.allow.auto.create.topics", "false");
      pipe.awaitCommitted(5);
      pipe.broker.admin().deleteTopics(List.of("ops-recreated")).all().get();
      pipe.broker.createTopic("ops-recreated", 1);
      pipe.send(2);

      String failure = pipe.awaitFailure();
      assertThat(failure).contains("deleted and created again");
      String firstCall = failure.substring(failure.indexOf("{\"offsets\""));
      pipe.changeOffsets("PATCH", new ObjectMapper().readTree(firstCall));
      pipe.awaitCommitted(2);
      assertThat(pipe.ids()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
    }
  }

  @Test
  void aBadRecordFailsTheTaskUntilThereIsADeadLetterQueue() {
    try (NumberedPipe pipe = pipe("ops-bad", 1)) {
      pipe.configure(
          "directory.template",
          "{time:yyyy}",
          "time.source",
          "header.at",
          "errors.log.enable",
          "true");
      pipe.send(1);
      var bad = pipe.record(100);
      bad.headers().add("at", Messages.text("private words"));
      pipe.broker.send(List.of(bad));
      pipe.send(1);
      assertThat(pipe.awaitFailure())
          .contains("topic ops-bad, partition 0, offset 1", "errors.tolerance=all")
          .doesNotContain("private words");

      SharedStack.worker().rest().delete("ops-bad");
      pipe.configure(
          "errors.tolerance", "all",
          "errors.log.enable", "false",
          "errors.deadletterqueue.topic.name", "ops-bad-letters",
          "errors.deadletterqueue.topic.replication.factor", "1");
      pipe.awaitCommitted(3);
      // It does not wait: the queue must have had the record before the commit.
      assertThat(pipe.broker.read("ops-bad-letters", 0))
          .extracting(ConsumerRecord::value)
          .containsExactly(bad.value());
      assertThat(pipe.ids()).containsExactly(0L, 1L);
    }
  }

  @Test
  void gapsInTheOffsetsNeitherStallNorAlarm() throws Exception {
    try (NumberedPipe pipe = pipe("ops-gaps", 1);
        Producer<byte[], byte[]> aborting =
            pipe.broker.newProducer(Map.of("transactional.id", "ops-gaps"))) {
      aborting.initTransactions();
      pipe.configure("consumer.override.isolation.level", "read_committed");
      for (int round = 1; round <= 2; round++) {
        aborting.beginTransaction();
        aborting.send(pipe.record(100)).get();
        aborting.abortTransaction();
        long marked = 3L * round - 1;
        Wait.until(
            "the abort marker", () -> pipe.broker.endOffsets("ops-gaps").containsValue(marked));
        pipe.send(1);
        pipe.awaitCommitted(3L * round);
      }
      assertThat(pipe.ids()).containsExactly(0L, 1L);
    }
  }

  @Test
  void anOutageLongerThanThePollIntervalKeepsTheTaskInItsGroup() throws IOException {
    try (NumberedPipe pipe = pipe("ops-outage", 2)) {
      LocalMount mount =
          new LocalMount(
              directory.resolve("mount"), Files.createDirectory(directory.resolve("disk")));
      pipe.configure(
          "storage.url", mount.path().toString(), "consumer.override.max.poll.interval.ms", "1500");
      pipe.send(10);
      pipe.awaitCommitted(10);
      List<String> members = pipe.group().membersAtWork();

      mount.setDown(true);
      pipe.send(1000);
      Wait.sleep(Duration.ofSeconds(4));
      assertThat(pipe.group().sumOfOffsets()).isEqualTo(10);
      mount.setDown(false);

      pipe.awaitCommitted(1010);
      assertThat(pipe.group().membersAtWork()).hasSize(1).isEqualTo(members);
      Files.delete(mount.path());
      pipe.assertEachRecordLandsOnce();
    }
  }

  private NumberedPipe pipe(String name, int partitions) {
    return new NumberedPipe(SharedStack.worker(), name, partitions, directory);
  }
}
