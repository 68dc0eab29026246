package io.parquetry.connect.commit;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a commit log, and its stored form.
 *
 * @param writer the token of the claim that wrote it
 * @param pending files that are committed, and perhaps not yet published
 */
record LogEntry(String writer, Position position, List<PendingFile> pending) {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  byte[] toJson() throws IOException {
    return JSON.writeValueAsBytes(
        new Stored(
            VERSION,
            writer,
            known(position.nextOffset()),
            known(position.maxTimestamp()),
            pending));
  }

  /** Reads an entry; {@code url} says where it is from, for messages. */
  static LogEntry parse(byte[] json, String url) throws IOException {
    try {
      Versioned header = JSON.readValue(json, Versioned.class);
      if (header != null && header.version() > VERSION) {
        throw new ConnectException(
            "The commit log entry %s has format version %d, and this release reads up to version %d. Install the newer release of the plugin on every worker."
                .formatted(url, header.version(), VERSION));
      }
      Stored stored = JSON.readValue(json, Stored.class);
      if (stored == null
          || stored.version() != VERSION
          || stored.writer() == null
          || stored.pending() == null) {
        throw damaged(url, null);
      }
      Position position =
          new Position(
              Objects.requireNonNullElse(stored.nextOffset(), Position.UNKNOWN),
              Objects.requireNonNullElse(stored.maxTimestamp(), Position.UNKNOWN));
      return new LogEntry(stored.writer(), position, stored.pending());
    } catch (JacksonException e) {
      throw damaged(url, e);
    }
  }

  private static @Nullable Long known(long value) {
    return value == Position.UNKNOWN ? null : value;
  }

  private static ConnectException damaged(String url, @Nullable Exception cause) {
    return new ConnectException(
        "The commit log entry %s is damaged. Restore it, or stop the connector, delete that log directory and set the partition's offset through the REST API."
            .formatted(url),
        cause);
  }

  /** All that a later format is sure to share with this one. */
  record Versioned(int version) {}

  record Stored(
      int version,
      @Nullable String writer,
      @Nullable Long nextOffset,
      @Nullable Long maxTimestamp,
      @Nullable List<PendingFile> pending) {}
}
