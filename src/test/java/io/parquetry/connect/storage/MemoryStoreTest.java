package io.parquetry.connect.storage;

class MemoryStoreTest extends StoreContract {
  @Override
  protected Store emptyStore() {
    return new MemoryStore();
  }
}
