package io.parquetry.connect.storage;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A Hadoop file system of one store's own. It stays out of Hadoop's cache, where a second connector
 * would be handed the first one's credentials and a shutdown hook would close it too early.
 */
abstract class HadoopClient<F extends FileSystem> implements Closeable {
  private final Lazy<F> fileSystem = new Lazy<>(this::connect);

  abstract F connect() throws IOException;

  /** Runs a request as the connector's user, and says what its failure means. */
  abstract <T> T guarded(StorageUrl url, StoreCall<T> request) throws IOException;

  final <T> T call(StorageUrl url, Request<F, T> request) throws IOException {
    F connected = fileSystem.get();
    try {
      return guarded(url, () -> request.run(connected, path(url)));
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(url.toString());
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      throw new FileAlreadyExistsException(url.toString());
    }
  }

  static Path path(StorageUrl url) {
    return new Path(null, null, "/" + url.path());
  }

  final Optional<byte[]> read(StorageUrl url) throws IOException {
    return ifThere(
        url,
        (fs, path) -> {
          try (FSDataInputStream in = fs.open(path)) {
            return in.readAllBytes();
          }
        });
  }

  final Optional<StoredFile> find(StorageUrl root, String file) throws IOException {
    return ifThere(root.resolve(file), (fs, path) -> stored(file, fs.getFileStatus(path)));
  }

  final List<StoredFile> list(StorageUrl root, String directory) throws IOException {
    String parent = StorePaths.checked(directory);
    return ifThere(
            root.resolve(parent),
            (fs, path) ->
                Stream.of(fs.listStatus(path))
                    // Hadoop lists a file as its own content.
                    .filter(status -> status.getPath().depth() > path.depth())
                    .map(
                        status ->
                            stored(StorePaths.join(parent, status.getPath().getName()), status))
                    .sorted(Comparator.comparing(StoredFile::path))
                    .toList())
        .orElse(List.of());
  }

  final SeekableByteChannel open(StorageUrl url, long size) throws IOException {
    FSDataInputStream in = call(url, FileSystem::open);
    return new ReadChannel(size) {
      @Override
      int readAt(long position, byte[] target, int offset, int length) throws IOException {
        return call(
            url,
            (fs, path) -> {
              in.seek(position);
              return in.read(target, offset, length);
            });
      }

      @Override
      void release() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public final void close() throws IOException {
    fileSystem.close();
  }

  final <T> Optional<T> ifThere(StorageUrl url, Request<F, T> request) throws IOException {
    try {
      return Optional.of(call(url, request));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  static StoredFile stored(String path, FileStatus status) {
    return new StoredFile(
        path, status.getLen(), status.getModificationTime(), status.isDirectory());
  }

  @FunctionalInterface
  interface Request<F, T> {
    T run(F fileSystem, Path path) throws IOException;
  }
}
