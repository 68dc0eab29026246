package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StoreCall;
import io.parquetry.connect.storage.StorePaths;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;

/** Finds out, once, which conditions a server enforces. Some accept a condition and ignore it. */
final class S3Probe {
  private final StorageUrl root;
  private volatile @Nullable Boolean conditionalCopies;

  S3Probe(StorageUrl root) {
    this.root = root;
  }

  /** Refuses a server on which two tasks could both write the same log entry. */
  void require(S3Bucket bucket) throws IOException {
    copiesConditionally(bucket);
  }

  boolean copiesConditionally(S3Bucket bucket) throws IOException {
    Boolean known = conditionalCopies;
    return known != null ? known : probe(bucket);
  }

  private synchronized boolean probe(S3Bucket bucket) throws IOException {
    Boolean known = conditionalCopies;
    if (known != null) {
      return known;
    }
    String key = root.resolve(StorePaths.scratchFile()).path();
    String copy = root.resolve(StorePaths.scratchFile()).path();
    bucket.put(key, RequestBody.fromString("1"), false);
    boolean copies;
    try {
      if (answer(() -> bucket.put(key, RequestBody.fromString("2"), true)) != Answer.TAKEN) {
        throw new PermanentStoreException(
            Setting.ENDPOINT,
            "The server of "
                + root
                + " does not enforce conditional writes (If-None-Match), so records could be"
                + " written twice. Upgrade it, or name another in s3.endpoint.",
            null);
      }
      copies =
          answer(() -> bucket.copy(key, copy, true)) == Answer.DONE
              && answer(() -> bucket.copy(key, copy, true)) == Answer.TAKEN;
    } finally {
      bucket.delete(key);
      bucket.delete(copy);
    }
    conditionalCopies = copies;
    return copies;
  }

  private static Answer answer(StoreCall<?> write) throws IOException {
    try {
      write.run();
      return Answer.DONE;
    } catch (FileAlreadyExistsException e) {
      return Answer.TAKEN;
    } catch (PermanentStoreException e) {
      if (S3Faults.isUnsupported(e)) {
        return Answer.UNSUPPORTED;
      }
      throw e;
    }
  }

  private enum Answer {
    DONE,
    TAKEN,
    UNSUPPORTED
  }
}
