package io.parquetry.connect.metrics;

import java.util.LinkedHashMap;
import java.util.Set;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Shows a task's figures as Connect's plugin metrics, which the worker removes with the task. Only
 * this class names that API: before Kafka 4.1, a call to it throws a {@link LinkageError}.
 */
final class PluginGauges {
  private PluginGauges() {}

  static void add(SinkTaskContext context, TaskMetrics values) {
    add(context.pluginMetrics(), values, Metric.ofSink());
  }

  static void add(SourceTaskContext context, TaskMetrics values) {
    add(context.pluginMetrics(), values, Metric.ofSource());
  }

  private static void add(@Nullable PluginMetrics plugin, TaskMetrics values, Set<Metric> shown) {
    if (plugin != null) {
      for (Metric metric : shown) {
        Gauge<Long> gauge = (config, now) -> values.get(metric);
        plugin.addMetric(
            plugin.metricName(metric.metricName(), metric.description(), new LinkedHashMap<>()),
            gauge);
      }
    }
  }
}
