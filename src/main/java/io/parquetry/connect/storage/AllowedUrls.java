package io.parquetry.connect.storage;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The places to which an operator has confined the connectors of this worker. */
public final class AllowedUrls {
  public static final String PROPERTY = "parquetry.allowed.urls";

  private AllowedUrls() {}

  /** Why a connector may not use a place, or empty if it may. Prefixes match whole levels. */
  public static Optional<String> refusal(StorageUrl url) {
    String allowed = System.getProperty(PROPERTY);
    if (allowed == null) {
      return Optional.empty();
    }
    List<StorageUrl> prefixes;
    try {
      prefixes =
          Stream.of(allowed.split(","))
              .map(String::strip)
              .filter(prefix -> !prefix.isEmpty())
              .map(StorageUrl::parse)
              .toList();
    } catch (IllegalArgumentException e) {
      return Optional.of(
          "The worker's system property " + PROPERTY + " is malformed. " + e.getMessage());
    }
    return prefixes.stream().anyMatch(prefix -> prefix.contains(url))
        ? Optional.empty()
        : Optional.of(
            url
                + " is not allowed on this worker. Its system property "
                + PROPERTY
                + " allows only "
                + prefixes
                + ".");
  }
}
