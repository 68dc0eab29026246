package io.parquetry.connect.config;

import java.util.List;

/** Keys that a form and the reference page show together, in this order. */
record KeyGroup(String title, List<Key<?>> keys) {

  static KeyGroup of(String title, Key<?>... keys) {
    return new KeyGroup(title, List.of(keys));
  }
}
