package io.parquetry.connect.metrics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** One task's figures. Any thread may change or read them. */
public final class TaskMetrics {
  private final Map<Metric, AtomicLong> values = new ConcurrentHashMap<>();
  private final Map<Metric, LongSupplier> gauges = new ConcurrentHashMap<>();

  /** The figure itself, for callers that change it with every record. */
  public AtomicLong counter(Metric metric) {
    return values.computeIfAbsent(metric, unused -> new AtomicLong());
  }

  public void add(Metric metric, long amount) {
    counter(metric).addAndGet(amount);
  }

  public void set(Metric metric, long value) {
    counter(metric).set(value);
  }

  /** Has a figure worked out whenever it is read, on the reader's thread. */
  public void gauge(Metric metric, LongSupplier source) {
    gauges.put(metric, source);
  }

  public long get(Metric metric) {
    LongSupplier gauge = gauges.get(metric);
    return gauge == null ? counter(metric).get() : gauge.getAsLong();
  }
}
