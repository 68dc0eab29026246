package io.parquetry.connect.commit;

import io.parquetry.connect.metrics.TaskMetrics;
import io.parquetry.connect.storage.MemoryStore;
import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** One partition's log in a store, and a way to have something happen in the middle of a step. */
final class Stage {
  static final TopicPartition PARTITION = new TopicPartition("orders", 0);
  static final String DIRECTORY = "_connect/lake/orders/0";

  final MemoryStore store = new MemoryStore();
  final TaskMetrics metrics = new TaskMetrics();
  private final Random random = new Random(1);
  private final Deque<Cue> cues = new ArrayDeque<>();

  interface Action {
    void run() throws IOException;
  }

  private record Cue(String moment, Action action) {}

  /** Runs the action once, at the next moment such as "before read" or "after move". */
  void at(String moment, Action action) {
    cues.add(new Cue(moment, action));
  }

  CommitLogs logs(boolean overwrite) {
    return new CommitLogs(
        cued(store), "lake", List.of("other"), overwrite, Runnable::run, random, metrics);
  }

  Claim claim() throws IOException {
    return logs(false).claim(PARTITION);
  }

  /** Stages a file that holds the text, and is to get the name; {@code {id}} stands for its id. */
  PendingFile stage(Claim claim, String name, String text) {
    Staging.Name staged = claim.staging().next();
    store.put(staged.path(), text.getBytes(StandardCharsets.UTF_8));
    return new PendingFile(
        staged.id(),
        null,
        staged.path(),
        name.replace("{id}", staged.id()),
        1,
        text.length(),
        3,
        9);
  }

  /** Commits one file with the text, up to offset 10. */
  void commit(Claim claim, String name, String text) throws IOException {
    claim.commit(List.of(stage(claim, name, text)), new Position(10, 1000));
  }

  /** The text of each published file, by name. */
  Map<String, String> published() {
    Map<String, String> texts = new TreeMap<>();
    store
        .files()
        .forEach(
            (path, bytes) -> {
              if (!path.startsWith("_connect/")) {
                texts.put(path, new String(bytes, StandardCharsets.UTF_8));
              }
            });
    return texts;
  }

  List<StoredFile> staged() {
    return store.list(DIRECTORY + "/staging");
  }

  static void fail() throws IOException {
    throw new IOException("no answer");
  }

  private Store cued(Store real) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              reach("before " + method.getName());
              try {
                Object result = method.invoke(real, arguments);
                reach("after " + method.getName());
                return result instanceof Store bucket ? cued(bucket) : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private void reach(String moment) throws IOException {
    if (!cues.isEmpty() && cues.element().moment().equals(moment)) {
      cues.remove().action().run();
    }
  }
}
