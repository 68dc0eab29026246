package io.parquetry.connect.source;

import static io.parquetry.connect.source.SourceHarness.json;
import static io.parquetry.connect.source.SourceHarness.read;
import static io.parquetry.connect.source.SourceHarness.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.lz4.Lz4Compressor;
import io.parquetry.connect.testing.DuckDb;
import io.parquetry.connect.testing.PlainValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that DuckDB and parquet-java write, of the kinds that the sink never does. */
class ForeignFilesTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"uncompressed,V1", "snappy,V2", "gzip,V1", "zstd,V2", "brotli,V1", "lz4_raw,V2"})
  void everyCodecGivesTheValuesThatDuckDbSees(String codec, String version) {
    Path file = root.resolve("f.parquet");
    write(
        file,
        """
        SELECT range AS id, (range % 7)::INT AS few, range / 3 AS ratio, range % 3 = 0 AS flag,
          CASE WHEN range % 5 > 0 THEN 'é' || range END AS text, (range / 100)::DECIMAL(30, 2) AS money,
          DATE '2020-01-01' + (range % 400)::INT AS day,
          CASE WHEN range % 4 > 0 THEN [{'a': range, 'b': [NULL, 'x']}, NULL, {'a': NULL, 'b': []}] END AS nested,
          MAP {range: [range % 2]} AS entries
        FROM range(5000)""",
        "COMPRESSION " + codec,
        "PARQUET_VERSION " + version,
        "ROW_GROUP_SIZE 2048");
    assertThat(
            read(root).stream()
                .map(record -> PlainValues.expected(record.valueSchema(), record.value()))
                .toList())
        .isEqualTo(PlainValues.comparable(DuckDb.records("FROM " + DuckDb.table(file))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      255::UTINYINT | INT16 | 255
      65535::USMALLINT | INT32 | 65535
      4294967295::UINTEGER | INT64 | 4294967295
      18446744073709551615::UBIGINT | Decimal | 18446744073709551615
      (-128)::TINYINT | INT8 | -128
      -1.5::DECIMAL(4, 2) | Decimal | -1.50
      TIMESTAMPTZ '1969-12-31 23:59:59.999999+00' | ZonedTimestamp | '1969-12-31T23:59:59.999999Z'
      'infinity'::TIMESTAMPTZ | ZonedTimestamp | 'infinity'
      TIMESTAMP_MS '1970-01-01 00:00:01' | io.debezium.time.Timestamp | 1000
      TIMESTAMP '1970-01-01 00:00:01' | MicroTimestamp | 1000000
      TIMESTAMP_NS '1970-01-01 00:00:01' | NanoTimestamp | 1000000000
      TIME '00:00:01.5' | MicroTime | 1500000
      '123e4567-e89b-12d3-a456-426614174000'::UUID | Uuid | '123e4567-e89b-12d3-a456-426614174000'
      '[1]'::JSON | Json | '[1]'
      'a'::BLOB | BYTES | 'YQ=='
      INTERVAL 1 MONTH | BYTES | 'AQAAAAAAAAAAAAAA'
      """)
  void typesFollowTheTable(String sql, String type, String value) {
    write(root.resolve("f.parquet"), "SELECT " + sql + " AS v");
    List<SourceRecord> records = read(root);
    Schema schema = records.get(0).valueSchema().field("v").schema();
    assertThat(schema.name() == null ? schema.type().name() : schema.name()).endsWith(type);
    assertThat(json(records)).containsExactly("{'v':" + value + "}");
  }

  @Test
  void int96AndFloat16() throws IOException {
    int[] halves = {0x3E00, 0x8000, 0x0001, 0xFC00, 0x7E00};
    writeGroups(
        "required int96 at; required fixed_len_byte_array(2) half (FLOAT16);",
        5,
        builder -> builder,
        (row, i) ->
            row.append("at", new NanoTime(2_440_588 - i * 100_000, 1_000_000_001L))
                .append(
                    "half",
                    Binary.fromConstantByteArray(
                        new byte[] {(byte) halves[i], (byte) (halves[i] >> 8)})));
    List<Struct> rows = read(root).stream().map(record -> (Struct) record.value()).toList();
    assertThat(rows)
        .extracting(row -> row.get("half"))
        .containsExactly(1.5f, -0f, 0x1p-24f, Float.NEGATIVE_INFINITY, Float.NaN);
    assertThat(rows.get(0).get("at")).isEqualTo("1970-01-01T00:00:01.000000001Z");
    assertThat(rows.get(4).get("at"))
        .isEqualTo(LocalDate.ofEpochDay(-400_000) + "T00:00:01.000000001Z");
  }

  @Test
  void oldListsMapsAndUnannotatedRepeatedFields() throws IOException {
    writeGroups(
        """
        repeated int32 bare;
        repeated group people { required binary name (UTF8); }
        optional group two (LIST) { repeated int32 element; }
        optional group avro (LIST) { repeated group array { required int32 x; } }
        optional group thrift (LIST) { repeated group thrift_tuple { required int32 x; } }
        optional group deep (LIST) { repeated group array (LIST) { repeated int32 array; } }
        optional group hive (LIST) { repeated group bag { optional int32 array_element; } }
        optional group old (MAP_KEY_VALUE) { repeated group map { required int32 k; optional int32 v; } }
        optional group keys (MAP) { repeated group key_value { required int32 key; } }
        """,
        2,
        builder -> builder,
        (row, i) -> {
          if (i == 0) {
            row.append("bare", 1).append("bare", 2).addGroup("people").append("name", "A");
            row.addGroup("two").append("element", 3).append("element", 4);
            row.addGroup("avro").addGroup("array").append("x", 5);
            row.addGroup("thrift").addGroup("thrift_tuple").append("x", 6);
            Group deep = row.addGroup("deep");
            deep.addGroup("array").append("array", 7).append("array", 8);
            deep.addGroup("array");
            row.addGroup("hive").addGroup("bag");
            row.addGroup("old").addGroup("map").append("k", 9);
            row.addGroup("keys").addGroup("key_value").append("key", 10);
          } else {
            row.addGroup("two");
          }
        });
    assertThat(json(read(root)))
        .containsExactly(
            "{'bare':[1,2],'people':[{'name':'A'}],'two':[3,4],'avro':[{'x':5}],'thrift':[{'x':6}],'deep':[[7,8],[]],'hive':[null],'old':[[9,null]],'keys':[10]}",
            "{'bare':[],'people':[],'two':[],'avro':null,'thrift':null,'deep':null,'hive':null,'old':null,'keys':null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"dictionary", "plain", "delta", "split", "framed lz4", "bare lz4"})
  void everyEncodingAcrossManyPagesSomeAllNull(String kind) throws IOException {
    writeGroups(
        "required int64 id; optional binary text (UTF8); optional double ratio; optional boolean flag; optional int32 small;",
        1000,
        builder ->
            switch (kind) {
              case "dictionary" -> builder.withDictionaryPageSize(2000);
              case "plain" -> builder.withDictionaryEncoding(false);
              case "delta" ->
                  builder
                      .withDictionaryEncoding(false)
                      .withWriterVersion(WriterVersion.PARQUET_2_0);
              case "split" ->
                  builder.withDictionaryEncoding(false).withByteStreamSplitEncoding(true);
              default ->
                  builder
                      .withCodecFactory(new LegacyLz4(kind.startsWith("framed")))
                      .withCompressionCodec(CompressionCodecName.LZ4);
            },
        (row, i) -> {
          row.append("id", (long) i);
          if (i / 200 != 1) {
            row.append("text", "prefix" + i / 3)
                .append("ratio", i / 4.0)
                .append("flag", i % 2 == 0)
                .append("small", -i);
          }
        });
    assertThat(json(read(root)))
        .isEqualTo(
            IntStream.range(0, 1000)
                .mapToObj(
                    i ->
                        i / 200 == 1
                            ? "{'id':" + i + ",'text':null,'ratio':null,'flag':null,'small':null}"
                            : "{'id':"
                                + i
                                + ",'text':'prefix"
                                + i / 3
                                + "','ratio':"
                                + i / 4.0
                                + ",'flag':"
                                + (i % 2 == 0)
                                + ",'small':"
                                + -i
                                + "}")
                .toList());
  }

  @Test
  void textThatIsNotUtf8IsRejectedAndTheNextRowIsWhole() throws IOException {
    writeGroups(
        "repeated binary text (UTF8); required int64 id;",
        2,
        builder -> builder,
        (row, i) ->
            row.append(
                    "text", Binary.fromConstantByteArray(new byte[] {(byte) (i == 0 ? 0xFF : 'a')}))
                .append("text", "\uFFFD")
                .append("id", (long) i));
    List<SourceRecord> records = read(root, "rejected.topic=bad");
    assertThat(records.get(0).headers().lastWithName("parquetry.reason").value().toString())
        .contains("'text'", "not UTF-8");
    assertThat(json(records.subList(1, 2))).containsExactly("{'text':['a','\uFFFD'],'id':1}");
    assertThat(
            json(read(
                    root,
                    "output.schema={\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"text\",\"type\":{\"type\":\"array\",\"items\":\"bytes\"}}]}"))
                .get(0))
        .startsWith("{'text':['/w=='");
  }

  @Test
  void directoryValuesBecomeColumnsUnlessTheFileHasThem() {
    write(
        root.resolve("t/city=K%C3%B6ln%2F1+2/zip=__HIVE_DEFAULT_PARTITION__/id=9/f.parquet"),
        "SELECT 1 AS id");
    assertThat(json(read(root))).containsExactly("{'id':1,'city':'Köln/1+2','zip':null}");
  }

  @Test
  void aNumberWiderThanItsColumnDeclaresIsRejected() throws IOException {
    writeGroups(
        "required int32 tiny (INTEGER(8,true));",
        2,
        builder -> builder,
        (row, i) -> row.append("tiny", -128 - i));
    assertThat(read(root, "rejected.topic=bad"))
        .extracting(SourceRecord::topic)
        .containsExactly("rows", "bad");
  }

  private void writeGroups(
      String fields,
      int count,
      UnaryOperator<ExampleParquetWriter.Builder> options,
      BiConsumer<Group, Integer> fill)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(root.resolve("f.parquet")))
            .withConf(new PlainParquetConfiguration())
            .withType(schema)
            .withPageRowCountLimit(100);
    try (ParquetWriter<Group> writer = options.apply(builder).build()) {
      for (int i = 0; i < count; i++) {
        Group row = new SimpleGroup(schema);
        fill.accept(row, i);
        writer.write(row);
      }
    }
  }

  /** The two things that writers have meant by the codec LZ4. */
  private record LegacyLz4(boolean framed)
      implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput input) throws IOException {
      byte[] in = input.toInputStream().readAllBytes();
      Lz4Compressor lz4 = new Lz4Compressor();
      byte[] out = new byte[8 + lz4.maxCompressedLength(in.length)];
      int length = lz4.compress(in, 0, in.length, out, 8, out.length - 8);
      ByteBuffer.wrap(out).putInt(in.length).putInt(length);
      return framed ? BytesInput.from(out, 0, 8 + length) : BytesInput.from(out, 8, length);
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.LZ4;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
      return this;
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void release() {}
  }
}
