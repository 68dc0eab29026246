package io.parquetry.bench;

import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Made-up click events. Users, pages and products follow a long tail. */
final class Clicks {
  private static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final List<String> EVENTS =
      List.of("view", "click", "scroll", "add_to_cart", "search", "purchase");
  private static final List<String> COUNTRIES =
      List.of("US", "DE", "IN", "BR", "GB", "FR", "JP", "CA", "MX", "NG", "AU", "PL");
  private static final List<String> SYSTEMS =
      List.of("Android", "iOS", "Windows", "macOS", "Linux");
  private static final List<String> BROWSERS = List.of("Chrome", "Safari", "Firefox", "Edge");
  private static final List<String> PROPERTIES =
      List.of("campaign", "variant", "locale", "source", "theme");

  private static final Schema DEVICE =
      SchemaBuilder.struct()
          .name("Device")
          .field("os", Schema.STRING_SCHEMA)
          .field("browser", Schema.STRING_SCHEMA)
          .field("mobile", Schema.BOOLEAN_SCHEMA)
          .build();
  private static final Schema ITEM =
      SchemaBuilder.struct()
          .name("Item")
          .field("sku", Schema.STRING_SCHEMA)
          .field("quantity", Schema.INT32_SCHEMA)
          .field("price", Schema.FLOAT64_SCHEMA)
          .build();
  private static final Schema NESTED =
      SchemaBuilder.struct()
          .name("Click")
          .field("event_id", Schema.INT64_SCHEMA)
          .field("time", org.apache.kafka.connect.data.Timestamp.SCHEMA)
          .field("user_id", Schema.INT64_SCHEMA)
          .field("session", Schema.STRING_SCHEMA)
          .field("event", Schema.STRING_SCHEMA)
          .field("url", Schema.STRING_SCHEMA)
          .field("referrer", Schema.OPTIONAL_STRING_SCHEMA)
          .field("country", Schema.STRING_SCHEMA)
          .field("device", DEVICE)
          .field("items", SchemaBuilder.array(ITEM).build())
          .field(
              "properties", SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.STRING_SCHEMA).build())
          .build();
  private static final Schema SMALL =
      SchemaBuilder.struct()
          .name("Click")
          .field("event_id", Schema.INT64_SCHEMA)
          .field("time", Schema.INT64_SCHEMA)
          .field("user_id", Schema.INT64_SCHEMA)
          .field("event", Schema.STRING_SCHEMA)
          .field("url", Schema.STRING_SCHEMA)
          .field("country", Schema.STRING_SCHEMA)
          .field("amount", Schema.FLOAT64_SCHEMA)
          .build();

  private final Random random = new Random(1);
  private long time = START;

  private Clicks() {}

  static Stream<Struct> nested() {
    return LongStream.iterate(0, id -> id + 1).mapToObj(new Clicks()::nested);
  }

  static Stream<Struct> small() {
    return LongStream.iterate(0, id -> id + 1).mapToObj(new Clicks()::small);
  }

  private Struct small(long id) {
    return new Struct(SMALL)
        .put("event_id", id)
        .put("time", nextTime())
        .put("user_id", (long) skewed(1_000_000))
        .put("event", pick(EVENTS))
        .put("url", url())
        .put("country", pick(COUNTRIES))
        .put("amount", price(skewed(5000)));
  }

  private Struct nested(long id) {
    int user = skewed(1_000_000);
    // A HashMap, as JsonConverter makes: every side then sees the keys in one order.
    Map<String, String> properties = new HashMap<>();
    for (int i = 1 + random.nextInt(4); i > 0; i--) {
      String name = pick(PROPERTIES);
      properties.put(name, name + "-" + skewed(40));
    }
    return new Struct(NESTED)
        .put("event_id", id)
        .put("time", new Date(nextTime()))
        .put("user_id", (long) user)
        .put(
            "session", HexFormat.of().toHexDigits((user * 31L + id / 50_000) * 0x9E3779B97F4A7C15L))
        .put("event", pick(EVENTS))
        .put("url", url())
        .put("referrer", random.nextInt(3) == 0 ? null : url())
        .put("country", pick(COUNTRIES))
        .put(
            "device",
            new Struct(DEVICE)
                .put("os", pick(SYSTEMS))
                .put("browser", pick(BROWSERS))
                .put("mobile", random.nextBoolean()))
        .put("items", Stream.generate(this::item).limit(random.nextInt(5)).toList())
        .put("properties", properties);
  }

  private Struct item() {
    int product = skewed(5000);
    return new Struct(ITEM)
        .put("sku", "SKU-" + (100_000 + product))
        .put("quantity", 1 + skewed(5))
        .put("price", price(product));
  }

  private long nextTime() {
    time += random.nextInt(20);
    return time;
  }

  private String url() {
    return "https://shop.example/p/" + (1000 + skewed(5000));
  }

  private static double price(int product) {
    return (product * 37 % 200 * 100 + 99) / 100.0;
  }

  private String pick(List<String> options) {
    return options.get(skewed(options.size()));
  }

  /** Below the bound, and low far more often than high. */
  private int skewed(int bound) {
    double uniform = random.nextDouble();
    return (int) (bound * uniform * uniform * uniform);
  }
}
