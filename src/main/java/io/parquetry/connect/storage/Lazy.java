package io.parquetry.connect.storage;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection that is made on first use, and again after a failure to make it. */
public final class Lazy<T extends Closeable> implements Closeable {
  private final StoreCall<T> connect;
  private final AtomicReference<@Nullable T> connection = new AtomicReference<>();
  private volatile boolean closed;

  public Lazy(StoreCall<T> connect) {
    this.connect = connect;
  }

  public T get() throws IOException {
    T made = connection.get();
    return made != null ? made : make();
  }

  /** Does not wait for a connection that is being made: its maker closes it. */
  @Override
  public void close() throws IOException {
    closed = true;
    T made = connection.getAndSet(null);
    if (made != null) {
      made.close();
    }
  }

  private synchronized T make() throws IOException {
    if (!closed && connection.get() == null) {
      connection.set(connect.run());
    }
    T made = connection.get();
    if (closed || made == null) {
      close();
      throw new IOException("The store is closed.");
    }
    return made;
  }
}
