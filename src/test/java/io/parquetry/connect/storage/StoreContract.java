package io.parquetry.connect.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the commit protocol and the source need of every store. */
public abstract class StoreContract {
  protected Store store;

  /** A store that holds nothing. */
  protected abstract Store emptyStore() throws Exception;

  @BeforeEach
  void openStore() throws Exception {
    store = emptyStore();
  }

  @AfterEach
  void closeStore() throws IOException {
    if (store != null) {
      store.close();
    }
  }

  @Test
  void aNameIsCreatedOnce() throws IOException {
    store.createIfAbsent("a/log/1.json", "first".getBytes(UTF_8));
    assertThatThrownBy(() -> store.createIfAbsent("a/log/1.json", "second".getBytes(UTF_8)))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(text("a/log/1.json")).isEqualTo("first");
    assertThat(store.list("a/log")).extracting(StoredFile::path).containsExactly("a/log/1.json");
  }

  @Test
  void ofRacingCreatorsOneWins() throws Exception {
    List<Callable<String>> racers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      String token = "racer " + i;
      racers.add(
          () -> {
            try {
              store.createIfAbsent("race/1.json", token.getBytes(UTF_8));
              return token;
            } catch (FileAlreadyExistsException e) {
              return null;
            }
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(racers.size());
    List<String> results = new ArrayList<>();
    try {
      for (Future<String> result : pool.invokeAll(racers)) {
        results.add(result.get());
      }
    } finally {
      pool.shutdown();
    }
    assertThat(results).filteredOn(Objects::nonNull).containsExactly(text("race/1.json"));
  }

  @Test
  void whatIsMissingIsEmpty() throws IOException {
    assertThat(store.read("no/such")).isEmpty();
    assertThat(store.find("no/such")).isEmpty();
    assertThat(store.list("no/such")).isEmpty();
    store.delete("no/such");
    assertThatThrownBy(() -> store.move("no/such", "other/name", false))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(
            () -> store.open(new StoredFile("no/such", 5, 0, false)).read(ByteBuffer.allocate(5)))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aListingHoldsOneLevelInOrder() throws IOException {
    write("d/b", "22");
    write("d/sub/deep", "333");
    write("d/a", "1");
    write("dd/other", "");
    assertThat(store.list("d"))
        .extracting(StoredFile::path, StoredFile::directory)
        .containsExactly(tuple("d/a", false), tuple("d/b", false), tuple("d/sub", true));
    assertThat(store.list("")).extracting(StoredFile::path).containsExactly("d", "dd");
    assertThat(store.list("d/a")).isEmpty();
    StoredFile listed = store.list("d").get(1);
    assertThat(listed.length()).isEqualTo(2);
    assertThat(listed.modifiedMillis()).isGreaterThan(System.currentTimeMillis() - 600_000);
    assertThat(store.find("d/b").orElseThrow().length()).isEqualTo(2);
  }

  @Test
  void aWalkFindsFilesAtEveryDepth() throws IOException {
    for (String path : List.of("d/a", "d/x/y/b", "d/_hidden/x/c", "d/x/_kept", "dd/e")) {
      write(path, "");
    }
    List<String> found = new ArrayList<>();
    store.walk("d", name -> !name.startsWith("_"), file -> found.add(file.path()));
    assertThat(found).containsExactlyInAnyOrder("d/a", "d/x/y/b", "d/x/_kept");
  }

  @Test
  protected void aMoveReplacesOnlyWhenAsked() throws IOException {
    write("staging/1", "one");
    write("staging/2", "two");
    store.move("staging/1", "t/day=1/file", false);
    assertThatThrownBy(() -> store.move("staging/2", "t/day=1/file", false))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(text("t/day=1/file")).isEqualTo("one");
    store.move("staging/2", "t/day=1/file", true);
    assertThat(text("t/day=1/file")).isEqualTo("two");
    assertThat(store.list("staging")).isEmpty();
    assertThat(store.list("t/day=1")).hasSize(1);
  }

  @Test
  void aMoveOfAMissingFileLeavesTheTargetAlone() throws IOException {
    write("t/file", "published");
    assertThatThrownBy(() -> store.move("staging/gone", "t/file", true))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(text("t/file")).isEqualTo("published");
  }

  @Test
  void anAbortedUploadLeavesNothing() throws IOException {
    Upload upload = store.upload("staging/1");
    upload.stream().write(new byte[100_000]);
    upload.stream().close();
    upload.abort();
    upload.abort();
    assertThat(store.find("staging/1")).isEmpty();
  }

  @Test
  void aFileIsReadAtAnyPosition() throws IOException {
    byte[] content = new byte[300_000];
    new Random(1).nextBytes(content);
    Upload upload = store.upload("big");
    upload.stream().write(content[0]);
    upload.stream().write(content, 1, content.length - 1);
    upload.finish();
    try (SeekableByteChannel channel = store.open(store.find("big").orElseThrow())) {
      assertThat(channel.size()).isEqualTo(content.length);
      InputStream in = Channels.newInputStream(channel);
      for (int start : new int[] {299_992, 4, 150_000, 0}) {
        channel.position(start);
        assertThat(in.readNBytes(8)).isEqualTo(Arrays.copyOfRange(content, start, start + 8));
      }
      channel.position(0);
      assertThat(in.readAllBytes()).isEqualTo(content);
    }
  }

  @Test
  void aPathIsPlainText() throws IOException {
    for (String name : List.of("a b+c", "k=%2F%41", "zürich 東京", "x*[1]{2}?#&")) {
      write("staging/" + name, name);
      store.move("staging/" + name, name + "/" + name, false);
      assertThat(store.list(name)).extracting(StoredFile::path).containsExactly(name + "/" + name);
      assertThat(text(name + "/" + name)).isEqualTo(name);
    }
  }

  @Test
  void noPathLeavesTheStore() {
    assertThatThrownBy(() -> write("a/../../b", "")).isInstanceOf(IllegalArgumentException.class);
  }

  protected void write(String path, String text) throws IOException {
    Upload upload = store.upload(path);
    upload.stream().write(text.getBytes(UTF_8));
    upload.finish();
  }

  protected String text(String path) throws IOException {
    return new String(store.read(path).orElseThrow(), UTF_8);
  }
}
