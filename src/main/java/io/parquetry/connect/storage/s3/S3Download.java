package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.ReadChannel;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Reads one version of an object by ranges. A large read is one request for just its bytes. Small
 * reads share a window, which also takes in a footer, or a small file, with one request.
 */
final class S3Download extends ReadChannel {
  private static final int WINDOW_BYTES = 256 << 10;

  private final S3Bucket bucket;
  private final String key;
  private byte[] window = {};
  private long windowStart;
  private @Nullable String version;

  S3Download(S3Bucket bucket, String key, long size) {
    super(size);
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  protected int readAt(long position, byte[] target, int offset, int length) throws IOException {
    if (position < windowStart || position >= windowStart + window.length) {
      if (length >= WINDOW_BYTES) {
        return fetch(position, target, offset, length);
      }
      byte[] next = new byte[(int) Math.min(WINDOW_BYTES, size())];
      long start = Math.min(position, size() - next.length);
      fetch(start, next, 0, next.length);
      window = next;
      windowStart = start;
    }
    int skipped = (int) (position - windowStart);
    int count = Math.min(length, window.length - skipped);
    System.arraycopy(window, skipped, target, offset, count);
    return count;
  }

  @Override
  protected void release() {}

  private int fetch(long start, byte[] target, int offset, int length) throws IOException {
    GetObjectRequest request =
        bucket
            .requests
            .newGetObjectRequestBuilder(key)
            .range("bytes=" + start + "-" + (start + length - 1))
            .build();
    return bucket.call(
        key,
        () -> {
          try (ResponseInputStream<GetObjectResponse> body = bucket.client.getObject(request)) {
            version = version == null ? body.response().eTag() : version;
            if (!Objects.equals(version, body.response().eTag())
                || body.readNBytes(target, offset, length) < length) {
              body.abort();
              throw new IOException(
                  "The object " + key + " changed or was cut short while it was read.");
            }
            return length;
          }
        });
  }
}
