package io.parquetry.connect.input.csv;

import java.util.List;

/**
 * How CSV is written.
 *
 * @param columns the names in the order of the fields; empty to take them from the schema or from
 *     each message
 */
public record CsvSettings(String delimiter, char quote, List<String> columns) {}
