package io.parquetry.connect.config;

import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Kafka's truststore and keystore keys, for the registry. Kafka's own code loads the stores. */
final class RegistryTlsKeys {
  private static final String PREFIX = "schema.registry.";
  private static final Parser<String> STORE_TYPE =
      Parsers.choice(List.of("JKS", "PKCS12", "PEM"), type -> type);

  private static final List<Key<?>> TRUST =
      List.of(
          key(
              "truststore.location",
              Parsers.text(),
              "A file of the certificates to trust. Unset: the JVM's own."),
          key("truststore.password", Parsers.secret(), "The password of the truststore."),
          key("truststore.type", STORE_TYPE, "The format of the truststore; unset, `JKS`."),
          key(
              "truststore.certificates",
              Parsers.secret(),
              "The certificates to trust, as PEM text, in place of a file. Needs the type `PEM`."));
  private static final List<Key<?>> IDENTITY =
      List.of(
          key(
              "keystore.location",
              Parsers.text(),
              "A file with the connector's own key and certificate, for a registry that asks for one."),
          key("keystore.password", Parsers.secret(), "The password of the keystore."),
          key("keystore.type", STORE_TYPE, "The format of the keystore; unset, `JKS`."),
          key(
              "keystore.key",
              Parsers.secret(),
              "The private key, as PEM text, in place of a file. Needs the type `PEM`."),
          key(
              "keystore.certificate.chain",
              Parsers.secret(),
              "The certificates of that key, as PEM text."),
          key(
              "key.password",
              Parsers.secret(),
              "The password of the private key, if it has its own."));

  static final List<Key<?>> KEYS = Stream.concat(TRUST.stream(), IDENTITY.stream()).toList();

  private RegistryTlsKeys() {}

  /** Null if none of the keys is set, or after a mistake. */
  static @Nullable SSLContext read(Values values, List<URI> urls) {
    Optional<Key<?>> first = KEYS.stream().filter(values::isSet).findFirst();
    if (first.isEmpty()) {
      return null;
    } else if (urls.stream().anyMatch(url -> !url.getScheme().equalsIgnoreCase("https"))) {
      values.reject(
          first.get(), "This setting needs a schema.registry.url that starts with https://.");
      return null;
    }
    // The truststore is tried alone first, so that a mistake lands on the store at fault.
    return load(values, TRUST, TRUST) == null ? null : load(values, KEYS, IDENTITY);
  }

  private static @Nullable SSLContext load(
      Values values, List<Key<?>> keys, List<Key<?>> suspects) {
    Map<String, Object> settings = new HashMap<>();
    for (Key<?> key : keys) {
      Object value = values.find(key);
      if (value != null) {
        settings.put(key.name().substring(PREFIX.length()), value);
      }
    }
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(new ConfigDef().withClientSslSupport().parse(settings));
      return factory.sslContext();
    } catch (KafkaException e) {
      values.reject(
          suspects.stream().filter(values::isSet).findFirst().orElse(suspects.get(0)),
          "The store cannot be loaded. Check its location, type and password. " + e.getMessage());
      return null;
    }
  }

  private static Key<?> key(String name, Parser<?> parser, String doc) {
    return Key.of(PREFIX + "ssl." + name, "Registry " + name.replace('.', ' '), parser, doc);
  }
}
