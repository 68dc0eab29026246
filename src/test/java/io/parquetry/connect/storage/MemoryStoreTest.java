package io.parquetry.connect.storage;

class MemoryStoreTest extends StoreContract {
  @Override
  Store emptyStore() {
    return new MemoryStore();
  }
}
