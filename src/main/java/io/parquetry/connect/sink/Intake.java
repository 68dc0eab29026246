package io.parquetry.connect.sink;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.errors.ConnectException;

/** The records of one commit. The task's thread fills it, and then hands it over. */
final class Intake {
  private static final long REPORT_WAIT_SECONDS = 60;

  private final long firstOffset;
  private final long startedAt;
  private final Deque<Future<Void>> reports = new ArrayDeque<>(0);
  private long records;

  Intake(long firstOffset, long startedAt) {
    this.firstOffset = firstOffset;
    this.startedAt = startedAt;
  }

  long firstOffset() {
    return firstOffset;
  }

  long startedAt() {
    return startedAt;
  }

  /** Counts one more record, and returns how many there are. */
  long count() {
    return ++records;
  }

  /** Adds a bad record's report, and forgets those that are through: there may be millions. */
  void add(Future<Void> report) throws IOException {
    reports.add(report);
    while (!reports.isEmpty() && reports.element().isDone()) {
      await(reports.remove());
    }
  }

  /** Waits until the dead-letter queue has every bad record of this intake. */
  void awaitReports() throws IOException {
    while (!reports.isEmpty()) {
      await(reports.remove());
    }
  }

  private static void await(Future<Void> report) throws IOException {
    try {
      report.get(REPORT_WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new ConnectException(
          "A bad record could not be written to the dead-letter queue, so its offset was not committed. Check the topic of errors.deadletterqueue.topic.name, its size limit and its ACLs.",
          e.getCause());
    } catch (TimeoutException e) {
      throw new IOException(
          "The dead-letter queue has not answered for " + REPORT_WAIT_SECONDS + " s.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The task is stopping.");
    }
  }
}
