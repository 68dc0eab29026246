package io.parquetry.connect.format.raw;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * How raw files are written. The header and the terminator are known to fit the encoding.
 *
 * @param headerRow the first line of every file, without its terminator
 */
public record RawSettings(Charset encoding, @Nullable String headerRow, String terminator) {}
