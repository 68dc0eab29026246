package io.parquetry.connect.source;

import io.parquetry.connect.source.read.FileRow;
import io.parquetry.connect.source.read.FileRows;
import io.parquetry.connect.source.read.ParquetFile;
import io.parquetry.connect.source.read.RowSettings;
import io.parquetry.connect.storage.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that is being read, with its next row at hand so that files can be merged by it. */
final class ActiveFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ActiveFile.class);

  private final WaitingFile file;
  private final SeekableByteChannel channel;
  private final FileRows rows;
  private FileOffset offset;
  private @Nullable FileRow next;
  private long counted;
  private boolean anySent;

  private ActiveFile(WaitingFile file, SeekableByteChannel channel, RowSettings settings) {
    this.file = file;
    this.channel = channel;
    ParquetFile parquet = new ParquetFile(channel, file.file().length());
    offset = file.offset().in(file.file(), parquet.checksum());
    if (offset.rows() < file.offset().rows()) {
      LOG.info("{} has been replaced by another file, which is read from its start.", file.path());
    }
    rows =
        new FileRows(
            parquet, file.path(), settings, offset.done() ? Long.MAX_VALUE : offset.rows());
  }

  /** Reads the footer. Throws as {@link FileRows} does. */
  static ActiveFile open(Store store, WaitingFile file, RowSettings settings) {
    SeekableByteChannel channel;
    try {
      channel = store.open(file.file());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      return new ActiveFile(file, channel, settings);
    } catch (RuntimeException e) {
      close(channel);
      throw e;
    }
  }

  /** The file, at the offset after the last row that was taken. */
  WaitingFile state() {
    return file.at(offset);
  }

  Lane lane() {
    return file.lane();
  }

  String path() {
    return file.path();
  }

  FileOffset offset() {
    return offset;
  }

  /** Reads the next row, if there is one. */
  boolean advance() {
    next = rows.remaining() == 0 ? null : rows.next();
    if (next == null) {
      offset = offset.at(offset.rows(), true);
    }
    return next != null;
  }

  /** The row that {@link #advance} read. */
  FileRow row() {
    return Objects.requireNonNull(next);
  }

  /** Counts that row as dealt with. */
  void pass() {
    offset = offset.at(row().number() + 1, rows.remaining() == 0);
  }

  /**
   * Notes that a row gave a record, and returns whether that is the first that the file ever gave.
   */
  boolean markSent() {
    boolean first = !anySent && file.offset().equals(FileOffset.START);
    anySent = true;
    return first;
  }

  long remaining() {
    return rows.remaining() + (next == null ? 0 : 1);
  }

  /** The bytes that were decoded since the last call. */
  long newlyDecodedBytes() {
    long bytes = rows.decodedBytes() - counted;
    counted += bytes;
    return bytes;
  }

  long bufferBytes() {
    return Math.min(file.file().length(), FileRows.READ_AHEAD_BYTES);
  }

  @Override
  public void close() {
    close(channel);
  }

  private static void close(SeekableByteChannel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("Could not close a file that was read", e);
    }
  }
}
