package io.parquetry.connect.storage.local;

import io.parquetry.connect.storage.StreamUpload;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A local file that is being written. */
final class LocalUpload extends StreamUpload {
  private static final Logger LOG = LoggerFactory.getLogger(LocalUpload.class);

  private final Path file;
  private final LocalDisk disk;
  private final FileChannel channel;
  private final OutputStream out;

  LocalUpload(Path file, FileChannel channel, LocalDisk disk) {
    this.file = file;
    this.disk = disk;
    this.channel = channel;
    this.out = new BufferedOutputStream(Channels.newOutputStream(channel));
  }

  @Override
  protected void append(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
  }

  @Override
  protected void complete() throws IOException {
    out.flush();
    channel.force(true);
    channel.close();
    disk.syncParent(file);
  }

  @Override
  protected void discard() {
    try (channel) {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.debug("Could not remove the unfinished file {}", file, e);
    }
  }
}
