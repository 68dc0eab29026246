package io.parquetry.connect.sink.files;

import static io.parquetry.connect.sink.files.Visits.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetry.connect.testing.SinkHarness;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RawOutputTest {
  @TempDir Path root;

  @Test
  void textGetsItsHeaderAndTerminatorAndTheSameRouting() throws IOException {
    try (SinkHarness sink =
        raw(
            Map.of(
                "raw.data",
                "value.note",
                "raw.header.row",
                "a\\tb",
                "raw.terminator",
                "\\r\\n",
                "directory.template",
                "{value.country}"))) {
      List<Path> files =
          sink.put(visit(0, "DE", "1\tż"), visit(1, "FR", ""), visit(2, "DE", "2\ty")).commit();
      assertThat(Files.readString(files.get(0))).isEqualTo("a\tb\r\n1\tż\r\n2\ty\r\n");
      assertThat(Files.readString(files.get(1))).isEqualTo("a\tb\r\n\r\n");
    }
    assertThat(filesUnder(root))
        .hasSize(2)
        .allMatch(name -> name.matches("(DE|FR)/events\\+0\\+\\d{10}\\+\\w+\\.txt"));
  }

  @Test
  void bytesAreWrittenAsTheyAre() {
    try (SinkHarness sink = raw(Map.of("raw.terminator", ""))) {
      sink.put(sink.record(Schema.BYTES_SCHEMA, new byte[] {-1, 0}))
          .put(sink.record(Schema.BYTES_SCHEMA, ByteBuffer.wrap(new byte[] {9, -2}, 1, 1)));
      assertThat(sink.commit().get(0)).hasBinaryContent(new byte[] {-1, 0, -2});
    }
  }

  @Test
  void aStructOfOneFieldNeedsNoSelectorButAWiderOneDoes() {
    Schema line = SchemaBuilder.struct().field("line", Schema.OPTIONAL_STRING_SCHEMA).build();
    try (SinkHarness sink = raw(Map.of())) {
      sink.put(new Struct(line).put("line", "one"), visit(1, "DE"), new Struct(line));
      assertThat(sink.commit().get(0)).hasContent("one\n");
      assertThat(sink.bad())
          .satisfiesExactly(
              wide -> assertThat(wide.message()).contains("raw.data=value.line"),
              empty -> assertThat(empty.message()).contains("null"));
    }
  }

  @Test
  void aCharacterOutsideTheEncodingIsABadRecord() {
    try (SinkHarness sink = raw(Map.of("raw.data", "value.note", "raw.encoding", "iso-8859-1"))) {
      sink.put(visit(0, "DE", "ü"), visit(1, "DE", "€"));
      assertThat(sink.commit().get(0)).hasBinaryContent(new byte[] {(byte) 0xFC, '\n'});
      assertThat(sink.bad())
          .singleElement()
          .satisfies(bad -> assertThat(bad.message()).contains("raw.encoding").doesNotContain("€"));
    }
  }

  @Test
  void aByteOrderMarkIsWrittenOnce() {
    try (SinkHarness sink = raw(Map.of("raw.data", "value.id", "raw.encoding", "UTF-16"))) {
      assertThat(sink.put(visit(1, "DE"), visit(2, "DE")).commit().get(0))
          .hasBinaryContent("1\n2\n".getBytes(StandardCharsets.UTF_16));
    }
  }

  private SinkHarness raw(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("output.format", "raw");
    return new SinkHarness(root, all);
  }
}
