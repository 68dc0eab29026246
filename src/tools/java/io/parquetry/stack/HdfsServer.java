package io.parquetry.stack;

import java.io.FileNotFoundException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** A name node and one data node (MiniDFS). Without Kerberos, this JVM's user is the superuser. */
public final class HdfsServer implements AutoCloseable {
  private static HdfsServer shared;

  private final Path directory = Project.newWorkDirectory("hdfs");

  /** Not in the checkout, whose path may hold a space: a data node does not start on such a one. */
  private final Path data = Wait.on(() -> Files.createTempDirectory("parquetry-hdfs-"));

  private final int port = Ports.free();
  private final ChildProcess process;

  private HdfsServer(Jvm jvm, Map<String, String> security) {
    Map<String, String> properties = new TreeMap<>(security);
    properties.put("hdfs.minidfs.basedir", data.toString());
    properties.put("dfs.namenode.fs-limits.min-block-size", "1024");
    properties.put("dfs.heartbeat.interval", "1");
    List<String> arguments =
        new ArrayList<>(
            List.of("-format", "-nnport", String.valueOf(port), "-writeConfig", "ready.xml"));
    properties.forEach((name, value) -> arguments.addAll(List.of("-D", name + "=" + value)));
    List<String> command =
        jvm.command(
            ClassPath.of("hdfs"),
            "org.apache.hadoop.test.MiniDFSClusterManager",
            arguments.toArray(String[]::new));
    process = ChildProcess.start("hdfs", directory, command);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    process.awaitReady(() -> Files.exists(directory.resolve("ready.xml")));
  }

  public static HdfsServer start() {
    return new HdfsServer(Jvm.quick(), Map.of());
  }

  /** A cluster that lets in the principals of a KDC only. Its superuser is hdfs/localhost. */
  public static HdfsServer start(Kdc kdc) {
    Map<String, String> security = new HashMap<>();
    for (String node : List.of("namenode", "datanode")) {
      security.put("dfs." + node + ".kerberos.principal", "hdfs/localhost@" + Kdc.REALM);
      security.put("dfs." + node + ".keytab.file", kdc.keytab().toString());
    }
    security.putAll(
        Map.of(
            "hadoop.security.authentication", "kerberos",
            "dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + Kdc.REALM,
            "dfs.data.transfer.protection", "authentication",
            "dfs.block.access.token.enable", "true",
            "dfs.http.policy", "HTTP_ONLY",
            "ignore.secure.ports.for.testing", "true"));
    return new HdfsServer(
        Jvm.quick().with("-Djava.security.krb5.conf=" + kdc.clientConfig(Duration.ofHours(10))),
        security);
  }

  /** One cluster without Kerberos for all tests of this JVM. Do not close it. */
  public static synchronized HdfsServer shared() {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** The name node's port. */
  public int port() {
    return port;
  }

  /** A connector's storage settings, for a directory given without its leading slash. */
  public Map<String, String> settings(String path) {
    return settings(path, port);
  }

  /** As {@link #settings(String)}, with the name node behind a proxy. */
  public Map<String, String> settings(String path, int proxyPort) {
    return new HashMap<>(
        Map.of(
            "storage.url",
            "hdfs://" + Ports.HOST + ":" + proxyPort + "/" + path,
            "hadoop.conf.dfs.replication",
            "1"));
  }

  /** Hadoop's own client, for a cluster without Kerberos. The caller closes it. */
  public FileSystem fileSystem() {
    Configuration conf = new Configuration();
    // A test may have switched Kerberos on for the whole JVM.
    conf.setBoolean("ipc.client.fallback-to-simple-auth-allowed", true);
    return Wait.on(
        () ->
            FileSystem.newInstance(
                URI.create("hdfs://" + Ports.HOST + ":" + port),
                conf,
                System.getProperty("user.name")));
  }

  /** Copies a directory of a cluster without Kerberos to local disk, and returns the copy. */
  public Path download(String path) {
    return Wait.on(
        () -> {
          Path copy = Files.createTempDirectory(directory, "download");
          try (FileSystem hdfs = fileSystem()) {
            var files = hdfs.listFiles(new org.apache.hadoop.fs.Path("/" + path), true);
            while (files.hasNext()) {
              var file = files.next().getPath();
              Path local = copy.resolve(file.toUri().getPath().substring(path.length() + 2));
              Files.createDirectories(local.getParent());
              try (InputStream in = hdfs.open(file)) {
                Files.copy(in, local);
              } catch (FileNotFoundException movedMeanwhile) {
                // A running connector moves staged files and prunes its log.
              }
            }
          }
          return copy;
        });
  }

  @Override
  public void close() {
    process.close();
    FileTrees.delete(data);
  }
}
