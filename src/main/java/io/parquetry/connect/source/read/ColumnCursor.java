package io.parquetry.connect.source.read;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the entries of one leaf column. It always stands on an entry whose levels are known
 * and whose value is unread. Past a chunk's last entry the repetition level is 0, as for a new row.
 */
@SuppressWarnings("NullAway.Init") // start() sets what belongs to a chunk
final class ColumnCursor {
  /** Past this, making a number anew costs less than fetching a kept one from memory. */
  private static final int MAX_KEPT_NUMBERS = 4096;

  final ColumnDescriptor column;
  private final PrimitiveTypeName physical;
  private final int maxRepetition;
  private final int maxDefinition;
  private final UnaryOperator<Object> toConnect;

  private PageStream pages;
  private DataPage page;
  private ValuesReader values;
  private Dictionary dictionary;

  /** Null in a page that does not use the dictionary. */
  private @Nullable Runs ids;

  /** The dictionary's entries as Connect values, each converted when it is first used. */
  private @Nullable Object[] converted;

  private long leftInChunk;
  private int leftInPage;
  private long rowsBegun;
  private int repetition;
  private int definition;

  ColumnCursor(ColumnDescriptor column, UnaryOperator<Object> toConnect) {
    this.column = column;
    this.toConnect = toConnect;
    physical = column.getPrimitiveType().getPrimitiveTypeName();
    maxRepetition = column.getMaxRepetitionLevel();
    maxDefinition = column.getMaxDefinitionLevel();
  }

  void start(PageStream chunk, long entries) {
    pages = chunk;
    leftInChunk = entries;
    leftInPage = 0;
    rowsBegun = 0;
    loadEntry();
  }

  /** Lets go of the chunk. Some writers make a whole chunk one page. */
  @SuppressWarnings("NullAway") // start() comes next
  void release() {
    pages = null;
    page = null;
    values = null;
    ids = null;
    dictionary = null;
    converted = null;
  }

  int repetition() {
    return repetition;
  }

  int definition() {
    return definition;
  }

  /** Takes the value of an entry that has one. The cursor moves on even if converting fails. */
  Object take() {
    if (ids == null) {
      Object stored = PhysicalValues.read(physical, values);
      advance();
      return toConnect.apply(stored);
    }
    int id = ids.readInteger();
    advance();
    if (id >= converted.length) {
      return toConnect.apply(PhysicalValues.lookUp(physical, dictionary, id));
    }
    Object value = converted[id];
    if (value == null) {
      value = toConnect.apply(PhysicalValues.lookUp(physical, dictionary, id));
      converted[id] = ValueConversions.isShareable(value) ? value : null;
    }
    return value;
  }

  void skip() {
    if (definition == maxDefinition) {
      (ids == null ? values : ids).skip();
    }
    advance();
  }

  /** Moves forward to the start of a row of this chunk, from wherever an earlier row was left. */
  void skipTo(long row) {
    while (rowsBegun < row || repetition > 0) {
      skip();
    }
  }

  private void advance() {
    if (leftInChunk-- <= 0) {
      throw damaged();
    }
    rowsBegun += repetition == 0 ? 1 : 0;
    leftInPage--;
    loadEntry();
  }

  private void loadEntry() {
    if (leftInChunk == 0) {
      repetition = 0;
      return;
    }
    while (leftInPage <= 0) {
      loadPage();
    }
    repetition = maxRepetition == 0 ? 0 : page.repetitions().readInteger();
    definition = maxDefinition == 0 ? 0 : page.definitions().readInteger();
  }

  private void loadPage() {
    try {
      PageHeader header = pages.next();
      switch (header.getType()) {
        case DICTIONARY_PAGE -> loadDictionary(header);
        case DATA_PAGE -> open(DataPage.ofVersion1(header, pages, column));
        case DATA_PAGE_V2 -> open(DataPage.ofVersion2(header, pages, column));
        case INDEX_PAGE -> {}
      }
    } catch (UncheckedIOException | UnreadableFileException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw damaged();
    }
  }

  private void loadDictionary(PageHeader page) throws IOException {
    DictionaryPageHeader header = page.getDictionary_page_header();
    if (header.getNum_values() > 8L * page.getUncompressed_page_size()) {
      throw damaged();
    }
    BytesInput bytes = BytesInput.from(pages.expanded(0, page.getUncompressed_page_size()));
    dictionary =
        new DictionaryPage(bytes, header.getNum_values(), DataPage.encoding(header.getEncoding()))
            .decode(column);
    boolean worthKeeping =
        physical == PrimitiveTypeName.BINARY || header.getNum_values() <= MAX_KEPT_NUMBERS;
    converted = new Object[worthKeeping ? header.getNum_values() : 0];
  }

  private void open(DataPage next) throws IOException {
    if (next.encoding().usesDictionary()) {
      ids = next.dictionaryIds();
    } else {
      ids = null;
      values = next.storedValues(column, values);
    }
    page = next;
    leftInPage = next.count();
  }

  private UnreadableFileException damaged() {
    return UnreadableFileException.damaged("column '" + String.join(".", column.getPath()) + "'");
  }
}
