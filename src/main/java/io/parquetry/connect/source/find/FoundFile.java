package io.parquetry.connect.source.find;

import io.parquetry.connect.storage.StoredFile;
import java.time.Instant;

/**
 * A file that {@code source.path} matches.
 *
 * @param time the start of its time partition; {@link Instant#EPOCH} without a window
 */
public record FoundFile(StoredFile file, Instant time) {}
