package io.parquetry.connect.record;

import static io.parquetry.connect.record.Schemas.INT;
import static io.parquetry.connect.record.Schemas.LONG;
import static io.parquetry.connect.record.Schemas.TEXT;
import static io.parquetry.connect.record.Schemas.fields;
import static io.parquetry.connect.record.Schemas.list;
import static io.parquetry.connect.record.Schemas.struct;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/**
 * The Connect schemas that Confluent's Avro, Protobuf and JSON Schema converters make, built here
 * by hand: their jars are not on Maven Central.
 */
class ConfluentSchemasTest extends SinkCase {

  @Test
  void anAvroUnionIsAGroupOfItsBranches() {
    start();
    Schema address =
        SchemaBuilder.struct()
            .name("shop.Address")
            .field("city", Schema.STRING_SCHEMA)
            .optional()
            .build();
    Schema union =
        SchemaBuilder.struct()
            .name("io.confluent.connect.avro.Union")
            .field("int", INT)
            .field("string", TEXT)
            .field("shop.Address", address)
            .optional()
            .build();
    Schema row = fields("u", union);
    sink.put(
        struct(row, struct(union, 1)),
        struct(row, struct(union, null, "x")),
        struct(row, struct(union, null, null, struct(address, "Bonn"))),
        struct(row));
    assertThat(select("u.int, u.string, u['shop.Address'].city, u IS NULL"))
        .containsExactly(
            "1|null|null|false",
            "null|x|null|false",
            "null|null|Bonn|false",
            "null|null|null|true");
  }

  @Test
  void avroEnumsFixedDecimalsAndConnectParameters() {
    start();
    Schema suit =
        SchemaBuilder.string()
            .name("shop.Suit")
            .parameter("io.confluent.connect.avro.Enum", "shop.Suit")
            .parameter("io.confluent.connect.avro.Enum.HEARTS", "HEARTS")
            .parameter("io.confluent.connect.avro.Enum.SPADES", "SPADES")
            .build();
    Schema md5 =
        SchemaBuilder.bytes().name("shop.Md5").parameter("connect.fixed.size", "2").build();
    Schema fixedDecimal =
        Decimal.builder(2)
            .parameter("connect.decimal.precision", "10")
            .parameter("connect.fixed.size", "5")
            .build();
    // The precision that the converter gives a Decimal that declares none.
    Schema wide = Decimal.builder(2).parameter("connect.decimal.precision", "64").build();
    Schema tiny =
        SchemaBuilder.int8()
            .version(3)
            .doc("connect.type int8")
            .parameter("io.confluent.connect.avro.field.doc.tiny", "Small")
            .build();
    Schema row =
        fields("suit", suit, "md5", md5, "price", fixedDecimal, "wide", wide, "tiny", tiny);
    sink.put(
        struct(
            row,
            "SPADES",
            ByteBuffer.wrap(new byte[] {'x', 'a', 'b'}, 1, 2),
            new BigDecimal("1.50"),
            new BigDecimal("2.50"),
            (byte) 3));
    assertThat(columns(0))
        .isEqualTo("suit VARCHAR, md5 BLOB, price DECIMAL(10,2), wide VARCHAR, tiny TINYINT");
    assertThat(select("*")).containsExactly("SPADES|ab|1.50|2.50|3");
  }

  @Test
  void aRecordThatContainsItselfIsJsonWhereItRecurs() {
    start("members=k=key");
    SchemaBuilder node = SchemaBuilder.struct().name("shop.Node").optional();
    node.field("label", TEXT).field("next", node).field("children", list(node));
    Struct leaf = new Struct(node).put("label", "leaf");
    Struct top =
        new Struct(node)
            .put("label", "top")
            .put("next", new Struct(node).put("label", "middle").put("next", leaf))
            .put("children", List.of(leaf));
    for (int offset = 0; offset < 2; offset++) {
      sink.put(new SinkRecord("t", 0, node, top, node, top, offset));
    }
    assertThat(columns(0)).startsWith("label VARCHAR, next JSON, children JSON[], k STRUCT(");
    assertThat(select("label, next->>'$.next.label', children[1]->>'label', k.next->>'label'"))
        .hasSize(2)
        .containsOnly("top|leaf|leaf|middle");
  }

  @Test
  void protobufOneofsEnumsMapsAndWellKnownTypes() {
    start();
    String tag = "io.confluent.connect.protobuf.Tag";
    Schema oneof =
        SchemaBuilder.struct()
            .name("io.confluent.connect.protobuf.Union.payment")
            .field("card", SchemaBuilder.string().optional().parameter(tag, "1").build())
            .field(
                "points",
                SchemaBuilder.int64()
                    .optional()
                    .parameter(tag, "2")
                    .parameter("io.confluent.connect.protobuf.Type", "uint32")
                    .build())
            .optional()
            .build();
    Schema state =
        SchemaBuilder.string()
            .name("State")
            .optional()
            .parameter("io.confluent.connect.protobuf.Enum", "State")
            .parameter("io.confluent.connect.protobuf.Enum.PAID", "1")
            .build();
    Schema counts = SchemaBuilder.map(INT, LONG).name("counts").parameter(tag, "4").build();
    Schema at =
        org.apache.kafka.connect.data.Timestamp.builder().optional().parameter(tag, "5").build();
    Schema empty = SchemaBuilder.struct().name("google.protobuf.Empty").optional().build();
    Schema row =
        fields("payment_0", oneof, "state", state, "counts", counts, "created", at, "ack", empty);
    sink.put(
        struct(
            row,
            struct(oneof, null, 4_294_967_295L),
            "PAID",
            Map.of(1, 2L),
            new Date(1500),
            struct(empty)));
    assertThat(select("payment_0, state, counts, epoch_ms(created), ack IS NULL"))
        .containsExactly("{'card': NULL, 'points': 4294967295}|PAID|{1=2}|1500|false");
  }

  @Test
  void jsonSchemaOneOfsKeepTheirDottedNames() {
    start("members=text=value.v.`io.confluent.connect.json.OneOf.field.1`");
    String name = "io.confluent.connect.json.OneOf";
    Schema oneOf =
        SchemaBuilder.struct()
            .name(name)
            .field(name + ".field.0", LONG)
            .field(name + ".field.1", TEXT)
            .build();
    Schema colour =
        SchemaBuilder.string()
            .parameter("io.confluent.connect.json.Enum", "")
            .parameter("io.confluent.connect.json.Enum.red", "red")
            .build();
    Schema row = fields("v", oneOf, "colour", colour);
    sink.put(struct(row, struct(oneOf, 1L), "red"), struct(row, struct(oneOf, null, "x"), "red"));
    assertThat(select("v['" + name + ".field.0'], text, colour"))
        .containsExactly("1|null|red", "null|x|red");
  }
}
