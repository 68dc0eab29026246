package io.parquetry.connect.commit;

/** Hands out the names under which one claim writes its files. Any thread may ask. */
@FunctionalInterface
public interface Staging {

  /** A name that is never handed out again, by any claim. */
  Name next();

  /**
   * A staged file's name.
   *
   * @param id unique to the file, and at most 32 letters, digits and hyphens
   * @param path in the store of the file's bucket
   */
  record Name(String id, String path) {}
}
