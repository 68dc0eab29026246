package io.parquetry.connect.storage;

import java.net.URI;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The {@code s3.*} settings. Null leaves a choice to Hadoop's properties or to the AWS SDK. */
public record S3Settings(
    @Nullable URI endpoint,
    @Nullable String region,
    @Nullable Boolean pathStyle,
    @Nullable String accessKeyId,
    @Nullable Password secretAccessKey,
    @Nullable String roleArn,
    @Nullable Password roleExternalId) {}
