package io.parquetry.connect;

import java.util.Objects;

/** The plugin's version, as its jar's manifest gives it. */
final class Version {
  private Version() {}

  static String get() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unknown");
  }
}
