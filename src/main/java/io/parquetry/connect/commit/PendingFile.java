package io.parquetry.connect.commit;

import org.jspecify.annotations.Nullable;

/**
 * A finished file in staging, and the name that it is to get.
 *
 * @param bucket where both names are, or null for the store of {@code storage.url}
 */
public record PendingFile(
    String id,
    @Nullable String bucket,
    String stagedName,
    String finalName,
    long rows,
    long bytes,
    long firstOffset,
    long lastOffset) {}
