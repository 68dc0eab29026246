package io.parquetry.connect.storage.s3;

import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.S3Settings;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StorageSettings;
import io.parquetry.connect.storage.StorageUrl;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.DefaultS3ClientFactory;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.S3ClientFactory.S3ClientCreationParameters;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import org.apache.hadoop.fs.s3a.auth.delegation.EncryptionSecrets;
import org.apache.hadoop.fs.s3a.impl.AWSCannedACL;
import org.apache.hadoop.fs.s3a.impl.ChecksumSupport;
import org.apache.hadoop.fs.s3a.impl.RequestFactoryImpl;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.StorageClass;

/** Turns the {@code s3.*} settings and Hadoop's {@code fs.s3a.*} properties into a client. */
final class S3BucketFactory {
  private static final String ENCRYPTION =
      Setting.HADOOP_PREFIX + Constants.S3_ENCRYPTION_ALGORITHM;

  /** Outages are ridden out by the task, so the client gives up soon. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          Constants.MAX_ERROR_RETRIES, "3",
          Constants.ESTABLISH_TIMEOUT, "15s",
          Constants.SOCKET_TIMEOUT, "60s",
          Constants.CONNECTION_EXPECT_CONTINUE, "false",
          Constants.AWS_CREDENTIALS_PROVIDER, "",
          Constants.BUFFER_DIR, "${java.io.tmpdir}");

  private S3BucketFactory() {}

  static S3Bucket connect(StorageSettings settings, StorageUrl root) throws IOException {
    Configuration conf =
        S3AUtils.propagateBucketOptions(settings.hadoop().load(DEFAULTS), root.authority());
    S3Settings s3 = settings.s3();
    if (s3.endpoint() != null) {
      conf.set(Constants.ENDPOINT, s3.endpoint().toString());
    }
    if (s3.pathStyle() != null || s3.endpoint() != null) {
      conf.setBoolean(Constants.PATH_STYLE_ACCESS, !Boolean.FALSE.equals(s3.pathStyle()));
    }
    if (s3.region() != null) {
      conf.set(Constants.AWS_REGION, s3.region());
    } else if (s3.endpoint() != null && !s3.endpoint().getHost().contains(".amazonaws.")) {
      conf.setIfUnset(Constants.AWS_REGION, "us-east-1");
    }
    EncryptionSecrets encryption = encryption(root.authority(), conf);
    URI uri = URI.create("s3a://" + root.authority());
    try {
      RequestFactory requests = requests(root.authority(), conf, encryption);
      S3Upload.Parts parts =
          new S3Upload.Parts(
              S3AUtils.getMultipartSizeProperty(
                  conf, Constants.MULTIPART_SIZE, Constants.DEFAULT_MULTIPART_SIZE),
              Files.createDirectories(
                  Path.of(conf.getTrimmed(Constants.BUFFER_DIR).split(",")[0]).toAbsolutePath()));
      S3Credentials credentials = new S3Credentials(s3, uri, conf);
      return new S3Bucket(
          client(uri, conf, credentials),
          requests,
          parts,
          credentials,
          new S3Faults(settings, root));
    } catch (IOException | IllegalArgumentException e) {
      throw settings.hadoop().refused(e);
    }
  }

  private static S3Client client(URI uri, Configuration conf, S3Credentials credentials)
      throws IOException {
    DefaultS3ClientFactory factory = new DefaultS3ClientFactory();
    factory.setConf(conf);
    return factory.createS3Client(
        uri,
        new S3ClientCreationParameters()
            .withCredentialSet(credentials)
            .withEndpoint(conf.getTrimmed(Constants.ENDPOINT, ""))
            .withRegion(conf.getTrimmed(Constants.AWS_REGION))
            .withPathStyleAccess(conf.getBoolean(Constants.PATH_STYLE_ACCESS, false))
            .withFipsEnabled(conf.getBoolean(Constants.FIPS_ENDPOINT, false))
            .withRequesterPays(conf.getBoolean(Constants.ALLOW_REQUESTER_PAYS, false))
            .withChecksumCalculationEnabled(conf.getBoolean(Constants.CHECKSUM_GENERATION, false))
            .withChecksumValidationEnabled(conf.getBoolean(Constants.CHECKSUM_VALIDATION, false))
            .withMd5HeaderEnabled(conf.getBoolean(Constants.REQUEST_MD5_HEADER, true)));
  }

  private static RequestFactory requests(
      String bucket, Configuration conf, EncryptionSecrets encryption) {
    String acl = conf.getTrimmed(Constants.CANNED_ACL, "");
    String storageClass = conf.getTrimmed(Constants.STORAGE_CLASS, "").toUpperCase(Locale.ROOT);
    return RequestFactoryImpl.builder()
        .withBucket(bucket)
        .withEncryptionSecrets(encryption)
        .withCannedACL(acl.isEmpty() ? null : AWSCannedACL.valueOf(acl).toString())
        .withStorageClass(storageClass.isEmpty() ? null : StorageClass.valueOf(storageClass))
        .withChecksumAlgorithm(ChecksumSupport.getChecksumAlgorithm(conf))
        .build();
  }

  /** Hadoop's own messages describe the key, so they are not passed on. */
  private static EncryptionSecrets encryption(String bucket, Configuration conf)
      throws PermanentStoreException {
    try {
      EncryptionSecrets secrets = S3AUtils.buildEncryptionSecrets(bucket, conf);
      boolean usable =
          switch (secrets.getEncryptionMethod()) {
            case NONE, SSE_S3, SSE_KMS, DSSE_KMS -> true;
            case SSE_C -> Base64.getDecoder().decode(secrets.getEncryptionKey()).length == 32;
            case CSE_KMS, CSE_CUSTOM -> false;
          };
      if (usable) {
        return secrets;
      }
    } catch (IOException | IllegalArgumentException e) {
      // Refused below.
    }
    throw new PermanentStoreException(
        ENCRYPTION,
        "Expected "
            + ENCRYPTION
            + " to be AES256 (without a key), SSE-KMS, DSSE-KMS, or SSE-C with 32 bytes in"
            + " Base64 as hadoop.conf.fs.s3a.encryption.key.",
        null);
  }
}
