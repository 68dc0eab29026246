package io.parquetry.connect.source;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code window.}.
 *
 * @param start the time of the one run; null where windows follow each other
 */
public record WindowSettings(
    Duration duration, Duration delay, @Nullable Instant start, Duration lookback) {}
