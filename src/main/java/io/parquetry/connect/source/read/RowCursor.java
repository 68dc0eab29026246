package io.parquetry.connect.source.read;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Moves the leaf columns that are being read from row to row, and across row groups. */
final class RowCursor {
  /** For all columns together. Large reads keep down the requests to an object store. */
  static final int READ_AHEAD_BYTES = 32 << 20;

  private static final int MIN_READ_BYTES = 4096;

  private final ParquetFile file;
  private final ColumnCursor[] leaves;
  private final Iterator<BlockMetaData> groups;
  private long groupStart;
  private long groupEnd;

  RowCursor(ParquetFile file, List<ColumnCursor> leaves) {
    this.file = file;
    this.leaves = leaves.toArray(ColumnCursor[]::new);
    groups = file.rowGroups().iterator();
  }

  /** Moves forward to a row that the file has. Row groups before it are not fetched. */
  void moveTo(long row) {
    while (row >= groupEnd) {
      BlockMetaData group = groups.next();
      groupStart = groupEnd;
      groupEnd += group.getRowCount();
      if (row < groupEnd) {
        open(group);
      }
    }
    for (ColumnCursor leaf : leaves) {
      leaf.skipTo(row - groupStart);
    }
  }

  private void open(BlockMetaData group) {
    Stream.of(leaves).forEach(ColumnCursor::release);
    Map<ColumnPath, ColumnChunkMetaData> chunks = new HashMap<>();
    group.getColumns().forEach(chunk -> chunks.put(chunk.getPath(), chunk));
    for (ColumnCursor leaf : leaves) {
      ColumnChunkMetaData chunk = chunks.get(ColumnPath.get(leaf.column.getPath()));
      if (chunk == null) {
        throw UnreadableFileException.damaged("its footer");
      }
      int buffer = Math.max(MIN_READ_BYTES, READ_AHEAD_BYTES / leaves.length);
      leaf.start(new PageStream(file, chunk, buffer), chunk.getValueCount());
    }
  }
}
