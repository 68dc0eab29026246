package io.parquetry.connect.source.find;

import java.time.Instant;

/** From a time up to, and without, another. */
public record TimeRange(Instant from, Instant to) {}
