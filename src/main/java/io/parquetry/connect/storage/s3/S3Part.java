package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.ReadChannel;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * The bytes of one request, in a local file that has no name, so that no crash leaves it behind.
 */
final class S3Part implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(S3Part.class);

  private final FileChannel file;
  private final OutputStream out;
  private long size;

  S3Part(Path directory) throws IOException {
    file =
        FileChannel.open(
            directory.resolve("parquetry-" + UUID.randomUUID() + ".part"),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    out = new BufferedOutputStream(Channels.newOutputStream(file));
  }

  long size() {
    return size;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
    size += length;
  }

  /** The SDK reads a body anew for each checksum and each attempt. */
  RequestBody body() throws IOException {
    out.flush();
    return RequestBody.fromContentProvider(this::fromTheStart, size, "application/octet-stream");
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("Could not close the buffer of an upload", e);
    }
  }

  private InputStream fromTheStart() {
    return Channels.newInputStream(
        new ReadChannel(size) {
          @Override
          protected int readAt(long position, byte[] target, int offset, int length)
              throws IOException {
            return file.read(ByteBuffer.wrap(target, offset, length), position);
          }

          @Override
          protected void release() {}
        });
  }
}
