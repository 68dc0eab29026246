package io.parquetry.connect.storage.s3;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.s3a.impl.AWSClientConfig;
import org.apache.hadoop.fs.s3a.impl.PutObjectOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CopyPartResult;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.S3Response;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/** An object that is put together from parts, one at a time. */
final class S3Multipart {
  private static final Logger LOG = LoggerFactory.getLogger(S3Multipart.class);

  private final S3Bucket bucket;
  private final String key;
  private final String id;
  private final List<CompletedPart> parts = new ArrayList<>();

  S3Multipart(S3Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    this.key = key;
    CreateMultipartUploadRequest request =
        bucket.requests.newMultipartUploadRequestBuilder(key, null).build();
    this.id = bucket.call(key, () -> bucket.client.createMultipartUpload(request)).uploadId();
  }

  void putPart(RequestBody body, boolean last) throws IOException {
    UploadPartRequest request =
        bucket
            .requests
            .newUploadPartRequestBuilder(
                key, id, parts.size() + 1, last, body.optionalContentLength().orElseThrow())
            .build();
    UploadPartResponse part = bucket.call(key, () -> bucket.client.uploadPart(request, body));
    parts.add(
        next(part.eTag())
            .checksumCRC32(part.checksumCRC32())
            .checksumCRC32C(part.checksumCRC32C())
            .checksumCRC64NVME(part.checksumCRC64NVME())
            .checksumSHA1(part.checksumSHA1())
            .checksumSHA256(part.checksumSHA256())
            .build());
  }

  void copyPart(CopyObjectRequest whole, long start, long end, Duration timeout)
      throws IOException {
    UploadPartCopyRequest.Builder request =
        UploadPartCopyRequest.builder()
            .sourceBucket(whole.sourceBucket())
            .sourceKey(whole.sourceKey())
            .copySourceRange("bytes=" + start + "-" + (end - 1))
            .copySourceSSECustomerAlgorithm(whole.copySourceSSECustomerAlgorithm())
            .copySourceSSECustomerKey(whole.copySourceSSECustomerKey())
            .copySourceSSECustomerKeyMD5(whole.copySourceSSECustomerKeyMD5())
            .destinationBucket(whole.destinationBucket())
            .destinationKey(key)
            .sseCustomerAlgorithm(whole.sseCustomerAlgorithm())
            .sseCustomerKey(whole.sseCustomerKey())
            .sseCustomerKeyMD5(whole.sseCustomerKeyMD5())
            .uploadId(id)
            .partNumber(parts.size() + 1);
    AWSClientConfig.setRequestTimeout(request, timeout);
    CopyPartResult part =
        bucket
            .call(whole.sourceKey(), () -> bucket.client.uploadPartCopy(request.build()))
            .copyPartResult();
    parts.add(
        next(part.eTag())
            .checksumCRC32(part.checksumCRC32())
            .checksumCRC32C(part.checksumCRC32C())
            .checksumCRC64NVME(part.checksumCRC64NVME())
            .checksumSHA1(part.checksumSHA1())
            .checksumSHA256(part.checksumSHA256())
            .build());
  }

  S3Response complete(@Nullable String ifNoneMatch) throws IOException {
    CompleteMultipartUploadRequest request =
        bucket
            .requests
            .newCompleteMultipartUploadRequestBuilder(
                key, id, parts, PutObjectOptions.defaultOptions())
            .ifNoneMatch(ifNoneMatch)
            .build();
    return bucket.call(key, () -> bucket.client.completeMultipartUpload(request));
  }

  void abort() {
    try {
      bucket.call(
          key,
          () ->
              bucket.client.abortMultipartUpload(
                  bucket.requests.newAbortMultipartUploadRequestBuilder(key, id).build()));
    } catch (IOException e) {
      LOG.debug("Could not abort the upload of {}", key, e);
    }
  }

  private CompletedPart.Builder next(String eTag) {
    return CompletedPart.builder().partNumber(parts.size() + 1).eTag(eTag);
  }
}
