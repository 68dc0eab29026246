package io.parquetry.connect.sink.simulation;

import io.parquetry.connect.storage.MemoryStore;
import io.parquetry.connect.storage.Store;
import io.parquetry.connect.storage.StoredFile;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.NoSuchFileException;

/**
 * The store as one worker reaches it: a fault may strike on either side of each call, and the
 * invariants see each change. A move is two steps, as on S3 and local disk.
 */
final class WorkerStore implements InvocationHandler {
  private final World world;
  private final FakeWorker worker;
  private final MemoryStore store;

  private WorkerStore(World world, FakeWorker worker, MemoryStore store) {
    this.world = world;
    this.worker = worker;
    this.store = store;
  }

  static Store of(World world, FakeWorker worker, MemoryStore store) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            new WorkerStore(world, worker, store));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    if (name.equals("inBucket")) {
      return of(world, worker, store.inBucket((String) arguments[0]));
    }
    if (name.equals("url")) {
      return store.url((String) arguments[0]);
    }
    String path = arguments[0] instanceof StoredFile file ? file.path() : (String) arguments[0];
    step(name, path, false);
    Object result = null;
    try {
      switch (name) {
        case "createIfAbsent" -> create(path, (byte[]) arguments[1]);
        case "delete" -> delete(path);
        case "move" -> move(path, (String) arguments[1], (Boolean) arguments[2]);
        default -> result = method.invoke(store, arguments);
      }
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    step(name, path, true);
    return result;
  }

  private void create(String path, byte[] content) throws IOException {
    store.createIfAbsent(path, content);
    world.invariants.created(path, content);
  }

  private void delete(String path) {
    store.delete(path);
    world.invariants.deleted(path);
  }

  private void move(String from, String to, boolean replace) throws IOException {
    byte[] content = store.read(from).orElseThrow(() -> new NoSuchFileException(from));
    if (replace) {
      delete(to);
    }
    create(to, content);
    step("unlink", from, false);
    delete(from);
  }

  private void step(String method, String path, boolean done) throws IOException {
    if (!worker.node.dead) {
      world.faults.strike(worker, new Faults.Call(method, path, done));
    }
    if (worker.node.dead) {
      throw new IOException("killed");
    }
  }
}
