package io.parquetry.connect.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetry.connect.config.StorageForms;
import io.parquetry.stack.S3Front;
import io.parquetry.stack.S3Front.Answer;
import io.parquetry.stack.S3Front.Request;
import io.parquetry.stack.S3Server;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.http.NameValuePair;
import org.apache.http.client.utils.URLEncodedUtils;

/**
 * Amazon's token service, in front of an S3 server that takes only sessions that are still valid.
 */
final class FakeSts implements S3Front.Rule {
  static final String ROLE = "arn:aws:iam::123456789012:role/writer";
  static final String EXTERNAL_ID = "agreed";
  static final String CALLER = "caller";
  static final String WEB_IDENTITY = "signed-by-the-cluster";

  private final Map<String, Instant> sessions = new ConcurrentHashMap<>();

  /** The storage settings, changed to assume the role at their own endpoint. */
  static Map<String, String> role(Map<String, String> storage) {
    return StorageForms.with(
        storage,
        "s3.access.key.id",
        CALLER,
        "s3.role.arn",
        ROLE,
        "s3.role.external.id",
        EXTERNAL_ID,
        "hadoop.conf.fs.s3a.assumed.role.sts.endpoint",
        storage.get("s3.endpoint"));
  }

  boolean allSessionsHaveExpired() {
    return sessions.values().stream().allMatch(Instant.now()::isAfter);
  }

  @Override
  public Answer answer(Request request, Supplier<Answer> real) {
    if (request.uri().getPath().equals("/")) {
      return assume(request);
    }
    Instant end = sessions.get(String.valueOf(request.header("x-amz-security-token")));
    if (end == null) {
      return Answer.error(403, "AccessDenied");
    }
    return Instant.now().isAfter(end) ? Answer.error(400, "ExpiredToken") : real.get();
  }

  private Answer assume(Request request) {
    Map<String, String> form =
        URLEncodedUtils.parse(new String(request.body(), UTF_8), UTF_8).stream()
            .collect(Collectors.toMap(NameValuePair::getName, NameValuePair::getValue));
    boolean trusted =
        WEB_IDENTITY.equals(form.get("WebIdentityToken"))
            || (EXTERNAL_ID.equals(form.get("ExternalId"))
                && request.header("Authorization").contains("=" + CALLER + "/"));
    if (!trusted || !ROLE.equals(form.get("RoleArn"))) {
      return Answer.xml(
          403,
          "<ErrorResponse><Error><Code>AccessDenied</Code><Message>Not trusted</Message></Error></ErrorResponse>");
    }
    String token = UUID.randomUUID().toString();
    Instant end =
        Instant.now().plusSeconds(Long.parseLong(form.getOrDefault("DurationSeconds", "3600")));
    sessions.put(token, end);
    return Answer.xml(
        200,
        """
        <%1$sResponse><%1$sResult><Credentials>
          <AccessKeyId>%2$s</AccessKeyId><SecretAccessKey>%3$s</SecretAccessKey>
          <SessionToken>%4$s</SessionToken><Expiration>%5$s</Expiration>
        </Credentials></%1$sResult></%1$sResponse>
        """
            .formatted(form.get("Action"), S3Server.ACCESS_KEY, S3Server.SECRET_KEY, token, end));
  }
}
