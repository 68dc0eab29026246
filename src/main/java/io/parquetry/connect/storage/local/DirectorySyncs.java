package io.parquetry.connect.storage.local;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes the names in directories durable. Threads that ask for one directory at the same time, as
 * the files of a commit do, share a sync that started after all their changes.
 */
final class DirectorySyncs {
  private final Map<Path, Waiters> byDirectory = new ConcurrentHashMap<>();
  private final Sync sync;

  DirectorySyncs() {
    this(DirectorySyncs::force);
  }

  DirectorySyncs(Sync sync) {
    this.sync = sync;
  }

  /** Returns once a file's name is durable. */
  void syncParent(Path file) throws IOException {
    Path directory = Objects.requireNonNull(file.getParent());
    Waiters waiters = byDirectory.computeIfAbsent(directory, unused -> new Waiters());
    long ticket = waiters.asked.incrementAndGet();
    synchronized (waiters) {
      try {
        if (waiters.served < ticket) {
          long covered = waiters.asked.get();
          sync.run(directory);
          waiters.served = covered;
        }
      } finally {
        // Whoever has just found these waiters can still use them.
        if (waiters.asked.get() == ticket || waiters.asked.get() == waiters.served) {
          byDirectory.remove(directory, waiters);
        }
      }
    }
  }

  private static void force(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  interface Sync {
    void run(Path directory) throws IOException;
  }

  private static final class Waiters {
    final AtomicLong asked = new AtomicLong();
    long served;
  }
}
