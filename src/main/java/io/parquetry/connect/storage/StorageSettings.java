package io.parquetry.connect.storage;

import java.nio.file.Path;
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

  /** A local directory, with every other setting at its default. */
  public static StorageSettings local(Path directory) {
    return new StorageSettings(
        StorageUrl.parse(directory.toAbsolutePath().normalize().toString()),
        Duration.ofHours(1),
        S3Settings.DEFAULT,
        HadoopSettings.DEFAULT,
        FileAccess.DEFAULT,
        null);
  }

  public boolean isS3() {
    return url.kind() == StoreKind.S3;
  }
}
