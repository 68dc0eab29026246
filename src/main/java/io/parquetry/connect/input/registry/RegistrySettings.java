package io.parquetry.connect.input.registry;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * The way to a schema registry.
 *
 * @param urls the servers of one registry
 * @param tls null for the JVM's own trust
 * @param timeout for connecting, and again for an answer
 */
public record RegistrySettings(
    List<URI> urls,
    @Nullable String user,
    @Nullable Password password,
    @Nullable SSLContext tls,
    Duration timeout) {
  public static final Duration TIMEOUT = Duration.ofSeconds(10);
}
