package io.parquetry.connect.sink.files;

import java.nio.file.Path;

/** How much is held before it is written, in bytes, and where. */
public record BufferSettings(
    long rolloverSize, long memoryLimit, Path spillDirectory, long spillLimit) {}
