package io.parquetry.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/** Seeded rows: the same on every run and machine. */
public enum Workload {
  /** TPC-H's lineitem: 16 flat columns of keys, decimals, dates and text. */
  LINEITEM(LineItems::rows),
  /** Click events with a struct, a list of structs and a map. */
  CLICKS(Clicks::nested),
  /** Flat click events of about 143 bytes as JSON. */
  SMALL_CLICKS(Clicks::small),
  /** 500 optional columns, of which a row sets 5%. */
  SPARSE(SparseRows::rows),
  /** Rows with about 2 KB of prose that no other row has. */
  LONG_TEXT(Articles::rows);

  @SuppressWarnings("ImmutableEnumChecker") // it refers to a static method
  private final Supplier<Stream<Struct>> source;

  Workload(Supplier<Stream<Struct>> source) {
    this.source = source;
  }

  public List<Struct> rows(int count) {
    return stream(count).toList();
  }

  /** The same rows one at a time, for turning into messages without holding them all. */
  public Stream<Struct> stream(int count) {
    return source.get().limit(count);
  }

  public Schema schema() {
    return rows(1).get(0).schema();
  }

  public String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
