package io.parquetry.connect.input.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.parquetry.connect.types.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One record of a CSV message.
 *
 * @param number the line on which it starts, from 1
 * @param fields null for a field that is empty and not quoted
 */
record CsvLine(long number, List<@Nullable String> fields) {
  /**
   * The parser ends an open quote at the end of its input, so a last line tells whether one was
   * open.
   */
  private static final String LAST_LINE = "\u0001";

  /** The lines of a message that hold anything. */
  static List<CsvLine> parse(String message, CsvSettings settings) {
    List<CsvLine> lines = new ArrayList<>();
    CsvLine last = null;
    try {
      for (CsvLine line :
          CsvReader.builder()
              .fieldSeparator(settings.delimiter())
              .quoteCharacter(settings.quote())
              .allowExtraFields(true)
              .allowMissingFields(true)
              .build(new Collector(), message + "\n" + LAST_LINE)) {
        if (last != null && last.width() > 0) {
          lines.add(last);
        }
        last = line;
      }
    } catch (CsvParseException e) {
      throw new BadRecordException(
          "the message is not valid CSV: text follows a closing quote, or a line has over 16 MB. Check csv.delimiter and csv.quote; a quote inside a quoted field is written twice.");
    }
    if (last != null && !last.fields().equals(List.of(LAST_LINE))) {
      throw new BadRecordException(
          "line "
              + last.number()
              + " opens a quote that is never closed. The message may be cut off; otherwise check csv.quote.");
    }
    return lines;
  }

  /** The number of fields, without blank ones at the end. */
  int width() {
    int width = fields.size();
    while (width > 0 && isBlank(fields.get(width - 1))) {
      width--;
    }
    return width;
  }

  /** The fields as the names of a header. */
  List<String> names() {
    return fields.subList(0, width()).stream()
        .map(field -> field == null ? "" : field.strip())
        .toList();
  }

  /** Names the delimiter that a line seems to have, if it came out as one field. */
  @Nullable String likelyDelimiter(String configured) {
    String only = width() == 1 ? fields.get(0) : null;
    return only == null
        ? null
        : Stream.of(";", "\t", "|", ",")
            .filter(other -> !other.equals(configured) && only.contains(other))
            .map(other -> other.replace("\t", "\\t"))
            .findFirst()
            .orElse(null);
  }

  static boolean isBlank(@Nullable String field) {
    return field == null || field.isBlank();
  }

  private static final class Collector extends AbstractBaseCsvCallbackHandler<CsvLine> {
    private List<@Nullable String> fields = new ArrayList<>();

    @Override
    protected void handleBegin(long line) {
      fields = new ArrayList<>();
    }

    @Override
    protected void handleField(int position, char[] chars, int from, int length, boolean quoted) {
      fields.add(length == 0 && !quoted ? null : new String(chars, from, length));
    }

    @Override
    protected CsvLine buildRecord() {
      return new CsvLine(getStartingLineNumber(), fields);
    }
  }
}
