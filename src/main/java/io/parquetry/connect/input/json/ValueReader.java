package io.parquetry.connect.input.json;

import com.fasterxml.jackson.core.JsonToken;
import io.parquetry.connect.buffer.Vector;
import io.parquetry.connect.types.BadRecordException;
import java.io.IOException;

/** Reads the values of one column. A schema is compiled once into a tree of these. */
@FunctionalInterface
interface ValueReader {
  /** Reads the value that starts at the cursor and is not null, up to its last token. */
  void read(JsonCursor in, JsonToken token, Vector vector, int slot) throws IOException;

  static BadRecordException missing() {
    return new BadRecordException(
        "the value is null or missing, but the schema requires one. Send it, or make the field optional.");
  }
}
