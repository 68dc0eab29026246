package io.parquetry.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** MiniKdc, with the principals of a cluster and of two users in one keytab. */
public final class Kdc implements AutoCloseable {
  public static final String REALM = "EXAMPLE.COM";

  private final Path directory = Project.newWorkDirectory("kdc");
  private final int port = Ports.free();
  private final ChildProcess process;

  private Kdc() throws IOException {
    Files.writeString(
        directory.resolve("kdc.properties"),
        "kdc.bind.address=%s\nkdc.port=%d\nmin.ticket.lifetime=1\n".formatted(Ports.HOST, port));
    process =
        ChildProcess.start(
            "kdc",
            directory,
            Jvm.quick()
                .command(
                    ClassPath.of("hdfs"),
                    "org.apache.hadoop.minikdc.MiniKdc",
                    directory.toString(),
                    "kdc.properties",
                    keytab().toString(),
                    "hdfs/localhost",
                    "HTTP/localhost",
                    "alice",
                    "bob"));
    process.awaitReady(() -> process.log().contains("created keytab"));
  }

  public static Kdc start() {
    return Wait.on(Kdc::new);
  }

  public Path keytab() {
    return directory.resolve("all.keytab");
  }

  /** Writes a file for {@code java.security.krb5.conf}, whose users get tickets of this life. */
  public Path clientConfig(Duration ticketLife) {
    String text =
        """
        [libdefaults]
          default_realm = %1$s
          udp_preference_limit = 1
          dns_lookup_kdc = false
          dns_canonicalize_hostname = false
          ticket_lifetime = %2$ds
        [realms]
          %1$s = {
            kdc = %3$s:%4$d
          }
        """
            .formatted(REALM, ticketLife.toSeconds(), Ports.HOST, port);
    return Wait.on(
        () ->
            Files.writeString(directory.resolve("krb5-" + ticketLife.toSeconds() + ".conf"), text));
  }

  @Override
  public void close() {
    process.close();
  }
}
