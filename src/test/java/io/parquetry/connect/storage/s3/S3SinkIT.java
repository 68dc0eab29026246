package io.parquetry.connect.storage.s3;

import static io.parquetry.connect.config.StorageForms.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.SinkRun;
import io.parquetry.connect.testing.DuckDb;
import io.parquetry.stack.FileTrees;
import io.parquetry.stack.S3Front;
import io.parquetry.stack.S3Front.Request;
import io.parquetry.stack.S3Server;
import io.parquetry.stack.SharedStack;
import io.parquetry.stack.Wait;
import io.parquetry.stack.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The sink on S3, in a real worker. */
class S3SinkIT {
  private final Worker worker = SharedStack.worker();
  private final S3Server s3 = S3Server.shared();
  private final S3Front front = S3Front.of(s3);
  private final String bucket = s3.newBucket();
  private final Map<String, String> storage = s3.settings(bucket + "/lake", front.port());

  @AfterEach
  void stop() throws IOException {
    front.close();
  }

  @Test
  void filesLandWithFewRequests() {
    try (SinkRun run = new SinkRun(worker, "s3.json", storage)) {
      run.config.putAll(
          Map.of(
              "directory.template",
              "{topic}/country={value.country}",
              "rollover.interval",
              "1h",
              "rollover.records",
              "100"));
      run.start();
      run.send(100, 8);
      run.awaitCaughtUp();
      // The entry that ends a commit may follow the group's offset.
      Wait.until(
          "a claim and a commit",
          () ->
              count("PUT", "/log/") == 3
                  && front.requests().get(front.requests().size() - 1).kind().equals("LIST"));
      front.requests().clear();

      run.send(100, 8);
      run.awaitCaughtUp();
      Wait.until(
          "the commit's end", () -> count("PUT", "/log/") == 2 && count("LIST", "/log/") >= 2);
      run.assertEachOrderOnceIn(s3.directory(bucket));
      assertThat(FileTrees.dataFiles(s3.directory(bucket))).hasSize(4);
      assertThat(
              front.requests().stream()
                  .filter(request -> !request.uri().toString().contains("log"))
                  .map(Request::kind))
          .containsExactlyInAnyOrder(
              "PUT", "PUT", "HEAD", "HEAD", "COPY", "COPY", "DELETE", "DELETE");
      // Four for each file, as S3Proxy has no conditional copy, and four for the commit.
      assertThat(front.requests()).hasSize(2 * 4 + 4);
    }
  }

  @Test
  void eachRecordGoesToItsBucket() throws IOException {
    for (String country : List.of("de", "fr")) {
      Files.createDirectory(s3.directory(bucket + "-" + country));
    }
    try (SinkRun run = new SinkRun(worker, "s3.json", storage)) {
      run.config.putAll(
          Map.of(
              "bucket.template",
              bucket + "-{value.country}",
              "bucket.allowed",
              bucket + "-de," + bucket + "-fr"));
      run.send(100, 8);
      run.start();
      run.awaitCaughtUp();
    }
    for (String country : List.of("de", "fr")) {
      Path lake = s3.directory(bucket + "-" + country).resolve("lake");
      assertThat(
              DuckDb.query(
                  "SELECT country, count(*), count(DISTINCT id) FROM "
                      + DuckDb.table(lake)
                      + " GROUP BY 1"))
          .containsExactly(List.of(country, 50L, 50L));
      assertThat(FileTrees.files(lake.resolve("_schemas"))).hasSize(1);
    }
    assertThat(FileTrees.files(s3.directory(bucket)))
        .isNotEmpty()
        .allMatch(file -> file.toString().contains("/log/"));
  }

  @Test
  void writingGoesOnPastTheEndOfARoleSession() {
    FakeSts sts = new FakeSts();
    front.answer(sts);
    Map<String, String> role =
        with(FakeSts.role(storage), "hadoop.conf.fs.s3a.assumed.role.session.duration", "3s");
    try (SinkRun run = new SinkRun(worker, "s3-assumed-role.json", role)) {
      run.send(10, 8);
      run.start();
      run.awaitCaughtUp();
      Wait.until("the session's end", sts::allSessionsHaveExpired);
      run.send(10, 8);
      run.awaitCaughtUp();
      run.assertEachOrderOnceIn(s3.directory(bucket));
    }
  }

  @Test
  void aWrongSettingFailsValidationAndALostPermissionFailsTheTask() {
    try (SinkRun run = new SinkRun(worker, "s3.json", storage)) {
      assertThat(worker.rest().validate(with(run.config, "storage.url", "s3://no-such-bucket")))
          .containsOnlyKeys("storage.url");
      assertThat(worker.rest().validate(with(run.config, "s3.secret.access.key", "hunter2")))
          .containsOnlyKeys("s3.secret.access.key");
      run.start();
      front.answer((request, real) -> S3Front.Answer.error(403, "AccessDenied"));
      run.send(1, 8);
      assertThat(worker.rest().awaitFailure(run.name))
          .contains("is denied", "s3.access.key.id")
          .doesNotContain(S3Server.SECRET_KEY);
    }
  }

  private long count(String kind, String place) {
    return front.requests().stream()
        .filter(
            request ->
                request.kind().equals(kind)
                    && (request.uri().getPath() + request.uri().getQuery()).contains(place))
        .count();
  }
}
