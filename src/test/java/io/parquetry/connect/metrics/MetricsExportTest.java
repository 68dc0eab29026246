package io.parquetry.connect.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;

class MetricsExportTest {
  private static final SinkTaskContext OLD_WORKER =
      context(
          () -> {
            throw new NoSuchMethodError("pluginMetrics");
          });

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final TaskMetrics values = new TaskMetrics();

  @Test
  void jmxShowsLiveFiguresOnAWorkerWithoutPluginMetrics() throws Exception {
    ObjectName name = new ObjectName("io.parquetry:type=sink-task,connector=\"a,b:\\*\",task=3");
    MetricsExport export = MetricsExport.ofSink(values, "a,b:*", 3, OLD_WORKER);
    values.add(Metric.RECORDS_WRITTEN, 7);
    assertThat(server.getAttribute(name, "records-written-total")).isEqualTo(7L);
    assertThat(server.getMBeanInfo(name).getAttributes()).hasSameSizeAs(Metric.ofSink());
    export.close();
    assertThat(server.isRegistered(name)).isFalse();
  }

  @Test
  void aTaskThatStopsLateLeavesItsSuccessorsBean() throws Exception {
    MetricsExport late = MetricsExport.ofSink(new TaskMetrics(), "lake", 0, OLD_WORKER);
    MetricsExport successor = MetricsExport.ofSink(values, "lake", 0, OLD_WORKER);
    values.add(Metric.RECOVERIES, 2);
    late.close();
    assertThat(
            server.getAttribute(
                new ObjectName("io.parquetry:type=sink-task,connector=lake,task=0"),
                "recoveries-total"))
        .isEqualTo(2L);
    successor.close();
  }

  @Test
  void pluginMetricsShowTheSameFigures() {
    try (Metrics worker = new Metrics()) {
      PluginMetrics plugin = new PluginMetricsImpl(worker, Map.of());
      MetricsExport export = MetricsExport.ofSink(values, "lake", 1, context(() -> plugin));
      values.add(Metric.FILES_PUBLISHED, 4);
      assertThat(
              worker
                  .metric(new MetricName("files-published-total", "plugins", "", Map.of()))
                  .metricValue())
          .isEqualTo(4L);
      export.close();
    }
  }

  private static SinkTaskContext context(Supplier<PluginMetrics> pluginMetrics) {
    return (SinkTaskContext)
        Proxy.newProxyInstance(
            MetricsExportTest.class.getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (proxy, method, arguments) -> pluginMetrics.get());
  }
}
