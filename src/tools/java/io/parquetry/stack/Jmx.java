package io.parquetry.stack;

import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Reads the beans of another JVM over remote JMX, as a monitoring agent does. */
public final class Jmx implements AutoCloseable {
  /** For the other JVM, whose agent would otherwise send its clients to the machine's own name. */
  static final String HOST_FLAG = "-Djava.rmi.server.hostname=" + Ports.HOST;

  private final JMXConnector connector;

  private Jmx(JMXConnector connector) {
    this.connector = connector;
  }

  /**
   * Starts the worker's agent, which can be done once. Flags at launch would do as well, but they
   * also open a second port on every interface.
   */
  @SuppressWarnings("BanJNDI") // the address is that of our own child process
  public static Jmx of(Worker worker) {
    String port = Integer.toString(Ports.free());
    Properties agent = new Properties();
    Map.of(
            "host",
            Ports.HOST,
            "port",
            port,
            "rmi.port",
            port,
            "authenticate",
            "false",
            "ssl",
            "false")
        .forEach((name, value) -> agent.put("com.sun.management.jmxremote." + name, value));
    return Wait.on(
        () -> {
          VirtualMachine jvm = VirtualMachine.attach(Long.toString(worker.process().pid()));
          try {
            jvm.startManagementAgent(agent);
          } finally {
            jvm.detach();
          }
          String url = "service:jmx:rmi:///jndi/rmi://" + Ports.HOST + ":" + port + "/jmxrmi";
          return new Jmx(JMXConnectorFactory.connect(new JMXServiceURL(url)));
        });
  }

  /** A bean's attributes by name. */
  public Map<String, Object> read(String bean) {
    return Wait.on(
        () -> {
          MBeanServerConnection server = connector.getMBeanServerConnection();
          ObjectName name = new ObjectName(bean);
          String[] attributes =
              Stream.of(server.getMBeanInfo(name).getAttributes())
                  .map(MBeanAttributeInfo::getName)
                  .toArray(String[]::new);
          Map<String, Object> values = new TreeMap<>();
          server
              .getAttributes(name, attributes)
              .asList()
              .forEach(attribute -> values.put(attribute.getName(), attribute.getValue()));
          return values;
        });
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
