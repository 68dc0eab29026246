package io.parquetry.connect.storage;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a connector's files are, and how it gets at them.
 *
 * @param retryTimeout how long an outage is ridden out
 */
public record StorageSettings(
    StorageUrl url,
    Duration retryTimeout,
    S3Settings s3,
    HadoopSettings hadoop,
    FileAccess access,
    @Nullable AzureAccount azure) {

  public boolean isS3() {
    return url.kind() == StoreKind.S3;
  }
}
