package io.parquetry.connect.input.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a registry's servers in turn. Only the registry's own "no such schema" counts against a
 * record: whatever else a proxy or a starting server may say is an outage.
 */
final class RegistryHttp {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_ANSWER_BYTES = 16 << 20;

  /** No such subject, version or schema; and a name that no subject can have. */
  private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403, 42208);

  private final RegistrySettings settings;
  private int current;

  RegistryHttp(RegistrySettings settings) {
    this.settings = settings;
  }

  /** An answer that holds a schema, or null if the registry has none there. */
  @Nullable JsonNode get(String path) throws IOException {
    List<String> failures = new ArrayList<>();
    while (failures.size() < settings.urls().size()) {
      URI server = settings.urls().get(current);
      try {
        return get(server, path);
      } catch (IOException e) {
        refuseUntrusted(server, e);
        failures.add(server + ": " + e);
        current = (current + 1) % settings.urls().size();
      }
    }
    throw new IOException(
        "The schema registry gave no answer ("
            + String.join("; ", failures)
            + "). If this lasts, check schema.registry.url.");
  }

  private @Nullable JsonNode get(URI server, String path) throws IOException {
    HttpURLConnection request = open(URI.create(server.toString().replaceFirst("/+$", "") + path));
    try {
      int status = request.getResponseCode();
      if (status == HttpURLConnection.HTTP_UNAUTHORIZED
          || status == HttpURLConnection.HTTP_FORBIDDEN) {
        throw new ConnectException(
            "The schema registry at "
                + server
                + " refused access (HTTP "
                + status
                + "). Check schema.registry.user and schema.registry.password, and that this user may read schemas.");
      }
      JsonNode answer = answer(status < 400 ? request.getInputStream() : request.getErrorStream());
      if (status == HttpURLConnection.HTTP_OK && answer.path("schema").isTextual()) {
        return answer;
      } else if (NOT_FOUND.contains(answer.path("error_code").asInt())) {
        return null;
      }
      throw new IOException("HTTP " + status + " without a schema");
    } catch (IOException | RuntimeException e) {
      request.disconnect();
      throw e;
    }
  }

  private HttpURLConnection open(URI address) throws IOException {
    HttpURLConnection request = (HttpURLConnection) address.toURL().openConnection();
    request.setConnectTimeout((int) settings.timeout().toMillis());
    request.setReadTimeout((int) settings.timeout().toMillis());
    // A redirect would carry the password to a host that nobody configured.
    request.setInstanceFollowRedirects(false);
    request.setRequestProperty(
        "Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (settings.user() != null && settings.password() != null) {
      byte[] login =
          (settings.user() + ":" + settings.password().value()).getBytes(StandardCharsets.UTF_8);
      request.setRequestProperty(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    }
    if (request instanceof HttpsURLConnection secure && settings.tls() != null) {
      secure.setSSLSocketFactory(settings.tls().getSocketFactory());
    }
    return request;
  }

  private JsonNode answer(@Nullable InputStream body) throws IOException {
    if (body == null) {
      return MissingNode.getInstance();
    }
    // The read time-out starts anew with every byte, so it alone would not end a trickle.
    long deadline = System.nanoTime() + settings.timeout().toNanos();
    try (body) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] chunk = new byte[8192];
      for (int length = body.read(chunk); length >= 0; length = body.read(chunk)) {
        bytes.write(chunk, 0, length);
        if (bytes.size() > MAX_ANSWER_BYTES) {
          throw new IOException("the answer is larger than " + (MAX_ANSWER_BYTES >> 20) + " MB");
        } else if (System.nanoTime() - deadline > 0) {
          throw new SocketTimeoutException("the answer came too slowly");
        }
      }
      return JSON.readTree(bytes.toByteArray());
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  private static void refuseUntrusted(URI server, IOException failure) {
    if (failure instanceof SSLHandshakeException
        && failure.getCause() instanceof CertificateException) {
      throw new ConnectException(
          "The certificate of the schema registry at "
              + server
              + " is not trusted, or is for another host. Check schema.registry.ssl.truststore.location and schema.registry.url.",
          failure);
    }
  }
}
