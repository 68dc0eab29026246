package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.StoreCall;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import org.apache.hadoop.fs.s3a.impl.AWSClientConfig;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Response;

/**
 * The requests to one bucket. Hadoop's factories supply the client, encryption and access lists.
 * Its file system is left out: that imitates directories, at the cost of several requests a file.
 */
final class S3Bucket implements Closeable {
  private static final int PAGE = 1000;
  private static final Duration COPY_TIMEOUT = Duration.ofMinutes(15);
  private static final long COPY_PART_BYTES = 1L << 30;

  final S3Client client;
  final RequestFactory requests;
  final S3Upload.Parts parts;
  private final S3Credentials credentials;
  private final S3Faults faults;

  S3Bucket(
      S3Client client,
      RequestFactory requests,
      S3Upload.Parts parts,
      S3Credentials credentials,
      S3Faults faults) {
    this.client = client;
    this.requests = requests;
    this.parts = parts;
    this.credentials = credentials;
    this.faults = faults;
  }

  /** Runs a request, and says what its failure means. */
  <T> T call(String key, StoreCall<T> request) throws IOException {
    try {
      return request.run();
    } catch (SdkException | UncheckedIOException | IllegalStateException e) {
      throw faults.explain(key, e);
    }
  }

  PutObjectResponse put(String key, RequestBody body, boolean ifAbsent) throws IOException {
    PutObjectRequest.Builder request =
        requests.newPutObjectRequestBuilder(
            key, null, body.optionalContentLength().orElseThrow(), false);
    return call(
        key, () -> client.putObject(request.ifNoneMatch(ifAbsent ? "*" : null).build(), body));
  }

  byte[] read(String key) throws IOException {
    return call(
        key,
        () ->
            client
                .getObjectAsBytes(requests.newGetObjectRequestBuilder(key).build())
                .asByteArrayUnsafe());
  }

  HeadObjectResponse head(String key) throws IOException {
    return call(
        key,
        () -> {
          try {
            return client.headObject(requests.newHeadObjectRequestBuilder(key).build());
          } catch (S3Exception e) {
            if (e.statusCode() != 404 && e.statusCode() < 500) {
              // The answer to a HEAD has no body to give the reason in. That to a GET has.
              client.getObjectAsBytes(
                  requests.newGetObjectRequestBuilder(key).range("bytes=0-0").build());
            }
            throw e;
          }
        });
  }

  ListObjectsV2Response list(String prefix, @Nullable String delimiter, @Nullable String token)
      throws IOException {
    return call(
        prefix,
        () ->
            client.listObjectsV2(
                requests
                    .newListObjectsV2RequestBuilder(prefix, delimiter, PAGE)
                    .continuationToken(token)
                    .build()));
  }

  void delete(String key) throws IOException {
    try {
      call(key, () -> client.deleteObject(requests.newDeleteObjectRequestBuilder(key).build()));
    } catch (NoSuchFileException gone) {
      // Amazon reports success here; other servers do not.
    }
  }

  S3Response copy(String from, String to, boolean ifAbsent) throws IOException {
    HeadObjectResponse metadata =
        HeadObjectResponse.builder().storageClass(requests.getStorageClass()).build();
    CopyObjectRequest.Builder request =
        requests.newCopyObjectRequestBuilder(from, to, metadata).ifNoneMatch(ifAbsent ? "*" : null);
    AWSClientConfig.setRequestTimeout(request, COPY_TIMEOUT);
    return call(
        from,
        () -> {
          try {
            return client.copyObject(request.build());
          } catch (S3Exception e) {
            if (S3Faults.mayBeTooLarge(e)) {
              return copyInParts(request.build());
            }
            throw e;
          }
        });
  }

  @Override
  public void close() {
    client.close();
    credentials.close();
  }

  /** One request copies at most 5 GB. */
  private S3Response copyInParts(CopyObjectRequest whole) throws IOException {
    long length = head(whole.sourceKey()).contentLength();
    S3Multipart upload = new S3Multipart(this, whole.destinationKey());
    try {
      for (long start = 0; start < length; start += COPY_PART_BYTES) {
        upload.copyPart(whole, start, Math.min(length, start + COPY_PART_BYTES), COPY_TIMEOUT);
      }
      return upload.complete(whole.ifNoneMatch());
    } catch (IOException e) {
      upload.abort();
      throw e;
    }
  }
}
