package io.parquetry.connect.metrics;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;

/** A task's figures as read-only JMX attributes. */
final class MetricsBean implements DynamicMBean {
  private final TaskMetrics values;
  private final Map<String, Metric> byName = new LinkedHashMap<>();

  MetricsBean(TaskMetrics values, Set<Metric> shown) {
    this.values = values;
    shown.forEach(metric -> byName.put(metric.metricName(), metric));
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    Metric metric = byName.get(name);
    if (metric == null) {
      throw new AttributeNotFoundException(name);
    }
    return values.get(metric);
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    return new AttributeList(
        Arrays.stream(names)
            .map(byName::get)
            .filter(Objects::nonNull)
            .map(metric -> new Attribute(metric.metricName(), values.get(metric)))
            .toList());
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] attributes =
        byName.values().stream()
            .map(
                metric ->
                    new MBeanAttributeInfo(
                        metric.metricName(), "long", metric.description(), true, false, false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(getClass().getName(), "One Parquetry task", attributes, null, null, null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String operation, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(operation));
  }
}
