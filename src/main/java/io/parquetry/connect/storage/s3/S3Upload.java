package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.StreamUpload;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An object on its way to S3. Up to one part's size it takes a single request. Past that, one part
 * is sent while the next fills, so an upload holds two parts on disk and none on the heap.
 */
final class S3Upload extends StreamUpload {
  private static final Logger LOG = LoggerFactory.getLogger(S3Upload.class);

  private final S3Bucket bucket;
  private final String key;
  private S3Part filling;
  private @Nullable S3Multipart multipart;
  private @Nullable FutureTask<?> sending;
  private boolean mayExist;

  S3Upload(S3Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    this.key = key;
    this.filling = new S3Part(bucket.parts.directory());
  }

  @Override
  protected void append(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (filling.size() == bucket.parts.bytes()) {
        sendPart();
      }
      int count = (int) Math.min(length - done, bucket.parts.bytes() - filling.size());
      filling.write(bytes, offset + done, count);
      done += count;
    }
  }

  @Override
  protected void complete() throws IOException {
    try (S3Part last = filling) {
      awaitPart();
      mayExist = true;
      if (multipart == null) {
        bucket.put(key, last.body(), false);
      } else {
        multipart.putPart(last.body(), true);
        multipart.complete(null);
        multipart = null;
      }
    }
  }

  @Override
  protected void discard() {
    filling.close();
    if (sending != null) {
      sending.cancel(true);
    }
    if (multipart != null) {
      multipart.abort();
    }
    try {
      if (mayExist) {
        bucket.delete(key);
      }
    } catch (IOException e) {
      LOG.debug("Could not remove the unfinished object {}", key, e);
    }
  }

  private void sendPart() throws IOException {
    awaitPart();
    S3Multipart upload = multipart == null ? new S3Multipart(bucket, key) : multipart;
    multipart = upload;
    S3Part full = filling;
    filling = new S3Part(bucket.parts.directory());
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              upload.putPart(full.body(), false);
              return null;
            });
    sending = task;
    Thread thread =
        new Thread(
            () -> {
              try (full) {
                task.run();
              }
            },
            "parquetry-s3-part");
    thread.setDaemon(true);
    thread.start();
  }

  private void awaitPart() throws IOException {
    try {
      if (sending != null) {
        sending.get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException fault ? fault : new IOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The upload of " + key + " was interrupted.");
    }
  }

  /** How large parts are, and where they wait. */
  record Parts(long bytes, Path directory) {}
}
