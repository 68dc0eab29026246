package io.parquetry.connect.input;

import static io.parquetry.connect.input.ReaderRig.avro;
import static io.parquetry.connect.input.ReaderRig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.RandomRecords;
import io.parquetry.connect.testing.SinkHarness;
import io.parquetry.stack.Messages;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mutated messages become rows or bad records, and leave the files readable. {@code -Dmutations=N}
 * runs longer.
 */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TextFuzzTest {
  private static final int MUTATIONS = Integer.getInteger("mutations", 3000);
  private static final List<String> PIECES =
      List.of(
          "{",
          "}",
          "[",
          "]",
          "\"",
          ",",
          ":",
          "\\",
          "\\u",
          "\\ud800",
          "null",
          "true",
          "-",
          ".",
          "e999999999",
          "NaN",
          "99999999999999999999",
          "\n",
          "\r",
          ";",
          "é",
          "{}",
          "[]",
          "\"\"",
          "0");
  private static final String ROW =
      json(
          "{'id':12,'price':10.25,'at':'2024-03-01T10:00:00Z','ok':true,'tags':['a','é'],'by':{'k':1,'l':2},'either':5}");

  @TempDir Path root;

  @Test
  void inferredJson() {
    fuzz(
        Map.of("input.format", "json", "input.max.columns", "40"),
        bytes(ROW, "[" + ROW + "," + ROW + "]", "{\"schema\":null,\"payload\":" + ROW + "}"));
  }

  @Test
  void jsonWithASchema() {
    String schema =
        avro(
            "id:'int'",
            "price:{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
            "at:{'type':'long','logicalType':'timestamp-micros'}",
            "ok:['null','boolean']",
            "tags:{'type':'array','items':'string'}",
            "by:{'type':'map','values':'float'}",
            "either:['long','string']");
    fuzz(Map.of("input.format", "json", "input.schema", schema), bytes(ROW));
  }

  @Test
  void envelopes() {
    fuzz(
        Map.of("input.format", "json"),
        LongStream.range(0, 12)
            .mapToObj(seed -> Messages.json(new RandomRecords(seed).next(1).get(0)))
            .toList());
  }

  @Test
  void csv() {
    String schema =
        avro(
            "id:'long'",
            "name:['null','string']",
            "price:'double'",
            "time:{'type':'int','logicalType':'time-millis'}");
    fuzz(
        Map.of("input.format", "csv", "input.schema", schema),
        bytes("id,name,price,time\r\n1,\"a \"\"b\"\"\",2.5,10:00:01\r\n2,,1e3,9:30", "3,c,4,5"));
  }

  @Test
  void csvWithItsOwnHeaders() {
    fuzz(Map.of("input.format", "csv"), bytes("a,b\n1,\"two, too\"\n3,4\n5,six\n7,eight\n"));
  }

  @Test
  void grok() {
    fuzz(
        Map.of(
            "input.format",
            "grok",
            "grok.pattern",
            "^%{IP:client} %{WORD:verb} %{NOTSPACE:path} %{NUMBER:bytes:int}"),
        bytes("192.0.2.7 GET /größe 512\n192.0.2.8 PUT / 1"));
  }

  private void fuzz(Map<String, String> settings, List<byte[]> samples) {
    Random random = new Random(Long.getLong("seed", 1));
    try (SinkHarness sink = new SinkHarness(root, settings)) {
      samples.forEach(sample -> sink.put(sink.record(null, sample)));
      assertThat(sink.bad()).isEmpty();
      for (int i = 0; i < MUTATIONS; i++) {
        byte[] message = samples.get(random.nextInt(samples.size()));
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
          message = mutate(message, random);
        }
        sink.put(sink.record(null, message));
      }
      assertThat(sink.bad()).hasSizeBetween(MUTATIONS / 10, MUTATIONS - 10);
      List<Path> files = sink.commit();
      // Mutated names and schemas make many files, and a sample of them keeps the test quick.
      for (int i = 0; i < Math.min(files.size(), 25); i++) {
        assertThat(DuckDb.column("SELECT t::VARCHAR FROM " + DuckDb.table(files.get(i)) + " t"))
            .hasSize((int) sink.published().get(i).rows());
      }
    }
  }

  private static byte[] mutate(byte[] message, Random random) {
    int from = random.nextInt(message.length + 1);
    int to =
        Math.min(
            message.length, from + random.nextInt(random.nextInt(8) == 0 ? message.length + 1 : 3));
    int source = random.nextInt(message.length + 1);
    byte[] piece =
        switch (random.nextInt(4)) {
          case 0 -> new byte[0];
          case 1 -> new byte[] {(byte) random.nextInt()};
          case 2 ->
              Arrays.copyOfRange(
                  message, source, Math.min(message.length, source + random.nextInt(24)));
          default -> PIECES.get(random.nextInt(PIECES.size())).getBytes(StandardCharsets.UTF_8);
        };
    return ByteBuffer.allocate(message.length - (to - from) + piece.length)
        .put(message, 0, from)
        .put(piece)
        .put(message, to, message.length - to)
        .array();
  }

  private static List<byte[]> bytes(String... messages) {
    return Stream.of(messages).map(message -> message.getBytes(StandardCharsets.UTF_8)).toList();
  }
}
