package io.parquetry.connect.storage;

import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What an Azure connection string says. It holds secrets, and prints none. */
public final class AzureAccount {
  private static final String EXPECTED =
      "Expected a connection string such as AccountName=lake;AccountKey=..., or BlobEndpoint=...;SharedAccessSignature=...";

  private final Map<String, String> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final @Nullable URI endpoint;

  /** Reads a connection string, or throws an {@link IllegalArgumentException}. */
  public AzureAccount(String connectionString) {
    for (String field : connectionString.replaceAll("^[\"']|[\"']$", "").split(";")) {
      String[] pair = field.split("=", 2);
      if (pair.length == 2 && !pair[1].isBlank()) {
        fields.put(pair[0].strip(), pair[1].strip());
      }
    }
    try {
      Base64.getDecoder().decode(fields.getOrDefault("AccountKey", ""));
      String blob = fields.get("BlobEndpoint");
      endpoint = blob == null ? null : URI.create(blob);
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException(EXPECTED);
    }
    if (!(fields.containsKey("AccountKey") || fields.containsKey("SharedAccessSignature"))
        || (endpoint != null && endpoint.getHost() == null)) {
      throw new IllegalArgumentException(EXPECTED);
    }
  }

  /** Whether this is the account that a URL names. */
  public boolean serves(StorageUrl url) {
    String name = fields.get("AccountName");
    return name == null
        || (url.authority() + ".")
            .toLowerCase(Locale.ROOT)
            .contains("@" + name.toLowerCase(Locale.ROOT) + ".");
  }

  /** The host to give Hadoop, which puts the account into the path only for one of this form. */
  public String host(String named) {
    return emulator() == null ? named : named.split("\\.")[0] + ".dfs.core.windows.net";
  }

  public Map<String, String> properties(String host) {
    Map<String, String> properties = new HashMap<>();
    // The Blob API serves accounts with and without a hierarchical namespace.
    properties.put("fs.azure.account.hns.enabled", "false");
    String key = fields.get("AccountKey");
    if (key != null) {
      properties.put("fs.azure.account.key." + host, key);
    } else {
      properties.put("fs.azure.account.auth.type", "SAS");
      properties.put("fs.azure.sas.fixed.token", fields.get("SharedAccessSignature"));
    }
    URI emulator = emulator();
    if (emulator != null) {
      boolean https = "https".equalsIgnoreCase(emulator.getScheme());
      int port = emulator.getPort() >= 0 ? emulator.getPort() : https ? 443 : 80;
      properties.put("fs.azure.abfs.endpoint", emulator.getHost() + ":" + port);
      properties.put("fs.azure.always.use.https", String.valueOf(https));
    }
    return properties;
  }

  /** An endpoint that has the account in its path, as Azurite's does. */
  private @Nullable URI emulator() {
    return endpoint != null && endpoint.getPath().length() > 1 ? endpoint : null;
  }
}
