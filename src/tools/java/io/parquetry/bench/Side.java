package io.parquetry.bench;

import java.nio.file.Path;

/** One way to do a race's work. Each run gets an empty directory for its files. */
@FunctionalInterface
public interface Side {

  /** Comes before each run, and is not measured. */
  default void prepare(Path directory) throws Exception {}

  void run(Path directory) throws Exception;

  /** Comes after each run, and is not measured. */
  default void finish(Path directory) throws Exception {}
}
