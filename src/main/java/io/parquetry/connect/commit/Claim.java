package io.parquetry.connect.commit;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's hold on one partition's log. It lasts until another writer appends, or until its
 * first failure: after that its commits would leave a gap, so it appends nothing more.
 *
 * <p>One thread at a time may commit or sweep. Any thread may call {@link #end}.
 */
public final class Claim {
  private static final Logger LOG = LoggerFactory.getLogger(Claim.class);

  private final CommitLog log;
  private final Publisher publisher;
  private final StagingArea stagingArea;
  private final OffsetCalls calls;
  private final String token;
  private final long epoch;
  private final Position start;
  private final Staging staging;
  private long head;
  private volatile boolean ended;

  Claim(
      CommitLog log,
      Publisher publisher,
      StagingArea stagingArea,
      OffsetCalls calls,
      String token,
      CommitLog.Head found) {
    this.log = log;
    this.publisher = publisher;
    this.stagingArea = stagingArea;
    this.calls = calls;
    this.token = token;
    this.head = found.sequence();
    this.epoch = head + 1;
    this.start = found.entry().position();
    this.staging = stagingArea.names(epoch, token);
  }

  /** Finishes the work of the writer before, and takes its place. */
  void takeOver(List<PendingFile> pending, boolean dropMissing) throws IOException {
    List<PendingFile> missing = publisher.publish(pending);
    if (dropMissing) {
      for (PendingFile file : missing) {
        LOG.warn(
            "Giving up {} (offsets {} to {} of {}): it was committed, and is gone",
            publisher.url(file),
            file.firstOffset(),
            file.lastOffset(),
            calls.partition());
      }
    } else {
      requireNoneMissing(missing, start);
    }
    append(start, List.of());
    sweep();
  }

  /** Where the partition stood when it was claimed. All files up to there are published. */
  public Position start() {
    return start;
  }

  public Staging staging() {
    return staging;
  }

  /**
   * Commits and publishes staged files, which hold all that is left to write below a position.
   *
   * @throws IOException if the outcome is unknown; the next claim finds it out
   */
  public void commit(List<PendingFile> files, Position position) throws IOException {
    try {
      requireNamesFree(files);
      append(position, files);
      if (!files.isEmpty()) {
        requireNoneMissing(publisher.publish(files), position);
        append(position, List.of());
      }
    } catch (IOException | RuntimeException e) {
      end();
      throw e;
    }
  }

  /** Deletes the staged files of earlier claims, whose uploads may finish at any later time. */
  public void sweep() throws IOException {
    stagingArea.deleteBelow(epoch);
  }

  /** Gives the claim up. An append that is already on its way may still hold. */
  public void end() {
    ended = true;
  }

  private void append(Position position, List<PendingFile> pending) throws IOException {
    if (ended) {
      throw new ClaimLostException("the claim on " + calls.partition() + " has ended");
    }
    log.append(head + 1, new LogEntry(token, position, pending));
    head++;
  }

  private void requireNamesFree(List<PendingFile> files) throws IOException {
    List<PendingFile> blocked = publisher.blocked(files);
    if (!blocked.isEmpty()) {
      // A writer that was replaced finds its successor's files.
      log.requireHead(head);
      throw new ConnectException(
          "The file %s already exists, so offsets %d and later of %s were not committed. Move that file away, put {id} in file.name.template, or set file.overwrite=true."
              .formatted(
                  publisher.url(blocked.get(0)), blocked.get(0).firstOffset(), calls.partition()));
    }
  }

  private void requireNoneMissing(List<PendingFile> missing, Position position) throws IOException {
    if (!missing.isEmpty()) {
      // If the log has moved on, someone published them, and what became of them is not our care.
      log.requireHead(head);
      PendingFile first = missing.get(0);
      throw new ConnectException(
          "The committed file %s (offsets %d to %d of %s) is neither in staging nor under its name; %d in all are missing. Stop the connector. To write those offsets again: %s. To go on without them: %s. Then resume it."
              .formatted(
                  publisher.url(first),
                  first.firstOffset(),
                  first.lastOffset(),
                  calls.partition(),
                  missing.size(),
                  calls.moveTo(first.firstOffset()),
                  calls.moveTo(position.nextOffset())));
    }
  }
}
