package io.parquetry.connect.storage;

import java.io.IOException;
import java.util.Map;

/** Opens the store that a connector's settings name. */
public final class Stores {

  private Stores() {}

  /** Does no I/O: the store connects when it is first used. */
  public static Store open(StorageSettings settings) {
    return create(settings);
  }

  /**
   * Tries the settings out, and leaves nothing behind.
   *
   * @param writes whether the connector writes to the store, or only reads
   * @return a message for the setting at fault, or nothing if all is well
   */
  public static Map<String, String> trial(StorageSettings settings, boolean writes) {
    try (BaseStore store = create(settings)) {
      store.tryOut(writes);
      return Map.of();
    } catch (PermanentStoreException e) {
      return Map.of(e.key(), String.valueOf(e.getMessage()));
    } catch (IOException e) {
      return Map.of(Setting.URL, "Cannot use " + settings.url() + ": " + e.getMessage());
    }
  }

  private static BaseStore create(StorageSettings settings) {
    return switch (settings.url().kind()) {
      case LOCAL -> new LocalStore(settings.url(), settings.access());
      default -> throw new IllegalArgumentException("Only local disk is supported.");
    };
  }
}
