package io.parquetry.connect.buffer;

import io.parquetry.connect.types.BadRecordException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** Strict UTF-8: text that it cannot hold is a bad record, never a question mark. */
public final class Utf8 {

  private Utf8() {}

  public static byte[] encode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new BadRecordException(
            "the text holds half of a UTF-16 surrogate pair, which UTF-8 cannot store.");
      }
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** Checks bytes that are to be stored as text. */
  public static void check(byte[] bytes, int from, int length) {
    int seen = 0;
    for (int i = from; i < from + length; i++) {
      seen |= bytes[i];
    }
    if (seen < 0) {
      decode(bytes, from, length);
    }
  }

  public static String decode(byte[] bytes, int from, int length) {
    try {
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes, from, length))
          .toString();
    } catch (CharacterCodingException e) {
      throw new BadRecordException("the bytes are not valid UTF-8. Have the producer send UTF-8.");
    }
  }
}
