package io.parquetry.connect.sink.simulation;

import java.io.IOException;

/** Decides what befalls a worker at each of its store calls. */
interface Faults {
  Faults NONE = (worker, call) -> {};

  /** A call to the store, just before or just after it takes effect. */
  record Call(String method, String path, boolean done) {}

  void strike(FakeWorker worker, Call call) throws IOException;
}
