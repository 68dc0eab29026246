package io.parquetry.connect.storage.hadoop;

import io.parquetry.connect.storage.Lazy;
import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StoreCall;
import io.parquetry.connect.storage.StoredFile;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A Hadoop file system of one store's own. It stays out of Hadoop's cache, where a second connector
 * would be handed the first one's credentials and a shutdown hook would close it too early.
 */
public abstract class HadoopClient<F extends FileSystem> implements Closeable {
  private final Lazy<F> fileSystem = new Lazy<>(this::connect);

  protected abstract F connect() throws IOException;

  /** Runs a request as the connector's user, and says what its failure means. */
  public abstract <T> T guarded(StorageUrl url, StoreCall<T> request) throws IOException;

  public final <T> T call(StorageUrl url, Request<F, T> request) throws IOException {
    F connected = fileSystem.get();
    try {
      return guarded(url, () -> request.run(connected, path(url)));
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(url.toString());
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      throw new FileAlreadyExistsException(url.toString());
    }
  }

  public static Path path(StorageUrl url) {
    return new Path(null, null, "/" + url.path());
  }

  @Override
  public final void close() throws IOException {
    fileSystem.close();
  }

  public final <T> Optional<T> ifThere(StorageUrl url, Request<F, T> request) throws IOException {
    try {
      return Optional.of(call(url, request));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  public static StoredFile stored(String path, FileStatus status) {
    return new StoredFile(
        path, status.getLen(), status.getModificationTime(), status.isDirectory());
  }

  @FunctionalInterface
  public interface Request<F, T> {
    T run(F fileSystem, Path path) throws IOException;
  }
}
