package io.parquetry.connect.storage;

import java.io.IOException;

/** One request to a store. */
@FunctionalInterface
public interface StoreCall<T> {
  T run() throws IOException;
}
