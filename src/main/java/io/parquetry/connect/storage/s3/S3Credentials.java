package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.S3Settings;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider;
import org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider;
import org.apache.hadoop.fs.s3a.auth.CredentialProviderListFactory;
import org.apache.hadoop.fs.s3a.auth.STSClientFactory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.utils.IoUtils;

/** One store's credentials. Nothing here is shared with another store, so closing harms none. */
final class S3Credentials implements AwsCredentialsProvider {
  private final AwsCredentialsProvider own;
  private final @Nullable StsClient sts;
  private final AwsCredentialsProvider signing;
  private volatile boolean everFound;

  S3Credentials(S3Settings s3, URI bucket, Configuration conf) throws IOException {
    own = own(s3, bucket, conf);
    sts = s3.roleArn() == null ? null : sts(bucket, conf, this::resolveOwn);
    signing = sts == null ? this::resolveOwn : role(s3, conf, sts);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return signing.resolveCredentials();
  }

  void close() {
    Stream.of(signing, sts, own).forEach(part -> IoUtils.closeIfCloseableV2(part, null));
  }

  private AwsCredentials resolveOwn() {
    try {
      AwsCredentials found = own.resolveCredentials();
      everFound = true;
      return found;
    } catch (SdkClientException e) {
      // A source that has given credentials before may do so again.
      throw everFound ? e : new NoneFound(e);
    }
  }

  private static AwsCredentialsProvider own(S3Settings s3, URI bucket, Configuration conf)
      throws IOException {
    if (s3.accessKeyId() != null && s3.secretAccessKey() != null) {
      return StaticCredentialsProvider.create(
          AwsBasicCredentials.create(s3.accessKeyId(), s3.secretAccessKey().value()));
    }
    if (conf.getTrimmed(Constants.AWS_CREDENTIALS_PROVIDER, "").isEmpty()) {
      if (!S3AUtils.getAWSAccessKeys(bucket, conf).hasLogin()) {
        return DefaultCredentialsProvider.builder().build();
      }
      conf.setStrings(
          Constants.AWS_CREDENTIALS_PROVIDER,
          TemporaryAWSCredentialsProvider.NAME,
          SimpleAWSCredentialsProvider.NAME);
    }
    return CredentialProviderListFactory.createAWSCredentialProviderList(bucket, conf);
  }

  private static StsClient sts(URI bucket, Configuration conf, AwsCredentialsProvider caller)
      throws IOException {
    String region =
        conf.getTrimmed(
            Constants.ASSUMED_ROLE_STS_ENDPOINT_REGION, conf.getTrimmed(Constants.AWS_REGION, ""));
    StsClientBuilder builder =
        STSClientFactory.builder(conf, bucket.getAuthority(), caller, "", "")
            .region(region.isEmpty() ? Region.AWS_GLOBAL : Region.of(region));
    String endpoint = conf.getTrimmed(Constants.ASSUMED_ROLE_STS_ENDPOINT, "");
    if (!endpoint.isEmpty()) {
      builder.endpointOverride(
          URI.create(endpoint.contains("://") ? endpoint : "https://" + endpoint));
    }
    return builder.build();
  }

  private static AwsCredentialsProvider role(S3Settings s3, Configuration conf, StsClient sts) {
    Duration session =
        Duration.ofSeconds(
            conf.getTimeDuration(Constants.ASSUMED_ROLE_SESSION_DURATION, 1800, TimeUnit.SECONDS));
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(sts)
        .refreshRequest(
            AssumeRoleRequest.builder()
                .roleArn(s3.roleArn())
                .externalId(s3.roleExternalId() == null ? null : s3.roleExternalId().value())
                .roleSessionName(conf.getTrimmed(Constants.ASSUMED_ROLE_SESSION_NAME, "parquetry"))
                .policy(conf.getTrimmed(Constants.ASSUMED_ROLE_POLICY))
                .durationSeconds((int) session.toSeconds())
                .build())
        .prefetchTime(session.dividedBy(2))
        .staleTime(session.dividedBy(4))
        .build();
  }

  /** There have never been any credentials. */
  static final class NoneFound extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    NoneFound(Throwable cause) {
      super(cause);
    }
  }
}
