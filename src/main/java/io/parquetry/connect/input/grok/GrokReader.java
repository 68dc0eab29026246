package io.parquetry.connect.input.grok;

import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.input.RecordReader;
import io.parquetry.connect.input.RowTarget;
import io.parquetry.connect.input.TextMessages;
import io.parquetry.connect.record.TextValues;
import io.parquetry.connect.record.time.TimeSettings;
import io.parquetry.connect.types.BadRecordException;
import io.parquetry.connect.types.Column;
import io.parquetry.connect.types.RowSchema;
import io.parquetry.connect.types.Scalar;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.sink.SinkRecord;
import org.opensearch.grok.Grok;
import org.opensearch.grok.MatcherWatchdog;

/**
 * Reads log lines with a Grok pattern: a row for each line, or one for a message of several lines.
 */
public final class GrokReader implements RecordReader {
  /**
   * The standard patterns need an engine that backtracks, which some lines would keep busy for
   * years.
   */
  private static final long TIME_LIMIT_MILLIS = 500;

  private final Grok grok;
  private final boolean spansLines;
  private final RowSchema schema;
  private final TextValues texts;

  public GrokReader(GrokPattern pattern, TimeSettings time) {
    grok =
        pattern.untyped(
            MatcherWatchdog.newInstance(
                TIME_LIMIT_MILLIS / 5,
                TIME_LIMIT_MILLIS,
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()),
                (delay, check) ->
                    CompletableFuture.delayedExecutor(delay, TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(check)));
    spansLines = pattern.spansLines();
    schema = new RowSchema(null, pattern.columns(), null);
    texts = new TextValues(time);
  }

  @Override
  public void read(SinkRecord record, RowTarget target) {
    String message = TextMessages.text(record);
    List<String> lines =
        spansLines
            ? List.of(message.replace("\r\n", "\n").stripTrailing())
            : message.lines().toList();
    GroupVector rows = null;
    for (int i = 0; i < lines.size(); i++) {
      if (!lines.get(i).isBlank()) {
        Map<String, Object> captures = match(lines.get(i), i + 1);
        rows = rows == null ? target.begin(schema) : rows;
        append(captures, rows);
      }
    }
  }

  private Map<String, Object> match(String line, int number) {
    // A pause of the whole JVM can use up the time once, and must not make a good line bad.
    for (int attempt = 0; attempt < 2; attempt++) {
      Map<String, Object> captures;
      try {
        captures = grok.captures(line);
      } catch (RuntimeException timeIsUp) {
        continue;
      }
      if (captures == null) {
        throw new BadRecordException("line " + number + " does not match grok.pattern.");
      }
      return captures;
    }
    throw new BadRecordException(
        "matching line "
            + number
            + " took over "
            + TIME_LIMIT_MILLIS
            + " ms. Start grok.pattern with ^, and use fewer DATA and GREEDYDATA patterns.");
  }

  private void append(Map<String, Object> captures, GroupVector rows) {
    List<Column> columns = schema.columns().columns();
    int row = rows.append();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (captures.get(column.name()) instanceof String text
          && (column.type() == Scalar.STRING || !text.isEmpty())) {
        try {
          texts.set(column.type(), rows.child(i), row, text);
        } catch (BadRecordException e) {
          throw e.in(column.name());
        }
      }
    }
  }
}
