package io.parquetry.connect.input.csv;

import io.parquetry.connect.buffer.GroupVector;
import io.parquetry.connect.input.InputSettings;
import io.parquetry.connect.input.RecordReader;
import io.parquetry.connect.input.RowTarget;
import io.parquetry.connect.input.TextMessages;
import io.parquetry.connect.record.TextValues;
import io.parquetry.connect.types.BadRecordException;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;

/** Reads messages of CSV lines. Columns are text unless {@code input.schema} types them. */
public final class CsvRecordReader implements RecordReader {
  private final CsvSettings settings;
  private final CsvHeaders headers;
  private final TextValues texts;

  public CsvRecordReader(InputSettings input) {
    settings = input.csv();
    headers = new CsvHeaders(input);
    texts = new TextValues(input.time());
  }

  @Override
  public void read(SinkRecord record, RowTarget target) {
    List<CsvLine> lines = CsvLine.parse(TextMessages.text(record), settings);
    if (lines.isEmpty()) {
      return;
    }
    CsvHeaders.Start start = headers.find(lines);
    if (start.line() == lines.size()) {
      return;
    }
    GroupVector rows = target.begin(start.table().schema());
    int width = start.order().length;
    for (CsvLine line : lines.subList(start.line(), lines.size())) {
      if (line.fields().size() < width || line.width() > width) {
        throw wrongWidth(line, width);
      }
      start.table().append(line, start.order(), texts, rows);
    }
  }

  private BadRecordException wrongWidth(CsvLine line, int width) {
    String likely = line.likelyDelimiter(settings.delimiter());
    int found = line.fields().size();
    return new BadRecordException(
        "line "
            + line.number()
            + " has "
            + found
            + (found == 1 ? " field" : " fields")
            + " for "
            + width
            + " columns. "
            + (likely == null
                ? "Check csv.delimiter and the names of the columns, and that a field that holds the delimiter is quoted."
                : "It holds '" + likely + "', so set csv.delimiter to that."));
  }
}
