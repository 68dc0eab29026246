package io.parquetry.connect.source.read;

import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What to make of a file's rows.
 *
 * @param outputSchema a struct that says which columns to read, and as what; null for the file's
 * @param columns the only top-level columns that are needed; empty for all
 * @param restore whether members go back to where the sink took them from
 * @param nullValue what stands for null in a directory's name
 */
public record RowSettings(
    @Nullable Schema outputSchema, Set<String> columns, boolean restore, String nullValue) {

  /** A filter may spell a name in another letter case. */
  boolean needs(String column) {
    return columns.isEmpty() || columns.stream().anyMatch(column::equalsIgnoreCase);
  }
}
