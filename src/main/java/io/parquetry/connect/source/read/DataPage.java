package io.parquetry.connect.source.read;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;

/**
 * A data page of either version, opened.
 *
 * @param count its entries, nulls included
 */
record DataPage(
    int count,
    ValuesReader repetitions,
    ValuesReader definitions,
    Encoding encoding,
    ByteBufferInputStream values) {

  static DataPage ofVersion1(PageHeader page, PageStream pages, ColumnDescriptor column)
      throws IOException {
    DataPageHeader header = page.getData_page_header();
    int count = header.getNum_values();
    ByteBufferInputStream in =
        ByteBufferInputStream.wrap(pages.expanded(0, page.getUncompressed_page_size()));
    ValuesReader repetitions =
        encoding(header.getRepetition_level_encoding())
            .getValuesReader(column, ValuesType.REPETITION_LEVEL);
    repetitions.initFromPage(count, in);
    ValuesReader definitions =
        encoding(header.getDefinition_level_encoding())
            .getValuesReader(column, ValuesType.DEFINITION_LEVEL);
    definitions.initFromPage(count, in);
    return new DataPage(count, repetitions, definitions, encoding(header.getEncoding()), in);
  }

  static DataPage ofVersion2(PageHeader page, PageStream pages, ColumnDescriptor column)
      throws IOException {
    DataPageHeaderV2 header = page.getData_page_header_v2();
    int count = header.getNum_values();
    int repetitions = header.getRepetition_levels_byte_length();
    int levels = repetitions + header.getDefinition_levels_byte_length();
    int size = page.getUncompressed_page_size() - levels;
    return new DataPage(
        count,
        levels(pages.stored(0, repetitions), column, ValuesType.REPETITION_LEVEL, count),
        levels(
            pages.stored(repetitions, levels - repetitions),
            column,
            ValuesType.DEFINITION_LEVEL,
            count),
        encoding(header.getEncoding()),
        ByteBufferInputStream.wrap(
            header.isIs_compressed() ? pages.expanded(levels, size) : pages.stored(levels, size)));
  }

  static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  /** The levels of version 2 are those of version 1 without their length in front. */
  private static ValuesReader levels(
      ByteBuffer runs, ColumnDescriptor column, ValuesType kind, int count) throws IOException {
    ByteBuffer prefixed =
        ByteBuffer.allocate(Integer.BYTES + runs.remaining()).order(ByteOrder.LITTLE_ENDIAN);
    ValuesReader reader = Encoding.RLE.getValuesReader(column, kind);
    reader.initFromPage(
        count, ByteBufferInputStream.wrap(prefixed.putInt(runs.remaining()).put(runs).flip()));
    return reader;
  }
}
