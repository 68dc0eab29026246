package io.parquetry.connect.source.read;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * The pages of one column chunk, fetched as they are needed. parquet-java's own reader loads a
 * whole row group, which the heap need not be able to hold.
 */
final class PageStream {
  private static final byte[] NONE = {};

  private final ParquetFile file;
  private final InputStream in;
  private final CompressionCodecName codec;
  private final String part;
  private final long room;
  private byte[] body = NONE;

  PageStream(ParquetFile file, ColumnChunkMetaData chunk, int bufferBytes) {
    part = "a page of column '" + chunk.getPath().toDotString() + "'";
    if (chunk.isEncrypted()) {
      throw new UnreadableFileException(
          part + " is encrypted. Leave the column out with columns, or supply a plain copy.");
    }
    // Some writers give a dictionary offset of zero for "none".
    long dictionary = chunk.getDictionaryPageOffset();
    long data = chunk.getFirstDataPageOffset();
    long start = dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data;
    this.file = file;
    room = file.bytes.length() - start;
    if (start <= 0 || room <= 0 || chunk.getTotalSize() <= 0) {
      throw UnreadableFileException.damaged(part);
    }
    codec = chunk.getCodec();
    in =
        new BufferedInputStream(
            file.bytes.stream(start, start + chunk.getTotalSize()),
            (int) Math.min(bufferBytes, chunk.getTotalSize()));
  }

  /** Fetches the next page, and checks its checksum if it has one. */
  PageHeader next() throws IOException {
    body = NONE;
    PageHeader header = Util.readPageHeader(in);
    int size = header.getCompressed_page_size();
    if (size < 0 || size > room) {
      throw UnreadableFileException.damaged(part);
    }
    ParquetFile.checkSize(part, Math.max(size, header.getUncompressed_page_size()));
    file.decodedBytes += header.getUncompressed_page_size();
    body = new byte[size];
    if (in.readNBytes(body, 0, size) < size || (header.isSetCrc() && header.getCrc() != crc())) {
      throw UnreadableFileException.damaged(part);
    }
    return header;
  }

  /** A part of the page as it is stored. */
  ByteBuffer stored(int from, int length) {
    return ByteBuffer.wrap(body, from, length).slice();
  }

  /** The page from a position on, uncompressed. It is the last that is asked of a page. */
  ByteBuffer expanded(int from, int expandedLength) throws IOException {
    if (codec == CompressionCodecName.UNCOMPRESSED || expandedLength == 0) {
      return stored(from, Math.min(expandedLength, body.length - from));
    }
    byte[] compressed = body;
    body = NONE;
    return ByteBuffer.wrap(Decompression.expand(codec, compressed, from, expandedLength));
  }

  private int crc() {
    CRC32 crc = new CRC32();
    crc.update(body);
    return (int) crc.getValue();
  }
}
