package io.parquetry.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Azurite, Microsoft's emulator of Azure Blob storage. It comes from npm. */
public final class AzuriteServer implements AutoCloseable {
  public static final String MISSING = "azurite-blob is not on the PATH (npm install -g azurite)";

  private static final String PROGRAM = "azurite-blob";
  private static final String ACCOUNT = "lake";
  private static final byte[] KEY = "a key for tests, and for no more".getBytes(UTF_8);

  private final int port = Ports.free();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ChildProcess process;

  private AzuriteServer() {
    process =
        ChildProcess.start(
                "azurite",
                Project.newWorkDirectory("azurite"),
                List.of(
                    PROGRAM,
                    "--disableTelemetry",
                    "--inMemoryPersistence",
                    "--skipApiVersionCheck",
                    "--blobHost",
                    Ports.HOST,
                    "--blobPort",
                    String.valueOf(port)),
                Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + Base64.getEncoder().encodeToString(KEY)))
            .awaitReady(() -> Ports.isOpen(port));
  }

  public static boolean isInstalled() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, PROGRAM)));
  }

  public static AzuriteServer start() {
    return new AzuriteServer();
  }

  /** Creates an empty container, and returns its name. */
  public String newContainer() {
    String name = "lake-" + UUID.randomUUID().toString().substring(0, 8);
    send(name, "restype=container&", new byte[0]);
    return name;
  }

  public void put(String container, String path, byte[] content) {
    send(
        container + "/" + URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/"),
        "",
        content);
  }

  /** A connector's storage settings. */
  public Map<String, String> settings(String container, String path) {
    return new HashMap<>(
        Map.of(
            "storage.url",
            "abfs://" + container + "@" + ACCOUNT + ".blob.core.windows.net/" + path,
            "azure.connection.string",
            "DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s;"
                .formatted(ACCOUNT, Base64.getEncoder().encodeToString(KEY), endpoint())));
  }

  /** A connection string with a shared access signature that may read and list. */
  public String signedConnectionString() {
    return "BlobEndpoint=" + endpoint() + ";SharedAccessSignature=" + signature("rl");
  }

  @Override
  public void close() {
    process.close();
  }

  private String endpoint() {
    return "http://" + Ports.HOST + ":" + port + "/" + ACCOUNT;
  }

  private void send(String path, String query, byte[] content) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint() + "/" + path + "?" + query + signature("rwc")))
            .header("x-ms-blob-type", "BlockBlob")
            .PUT(HttpRequest.BodyPublishers.ofByteArray(content))
            .build();
    HttpResponse<String> response =
        Wait.on(() -> http.send(request, HttpResponse.BodyHandlers.ofString()));
    if (response.statusCode() != 201) {
      throw new IllegalStateException(
          "Azurite answered " + response.statusCode() + ": " + response.body());
    }
  }

  private static String signature(String permissions) {
    String expiry = LocalDate.now(ZoneOffset.UTC).plusDays(2) + "T00:00:00Z";
    String version = "2021-08-06";
    String signed =
        String.join("\n", ACCOUNT, permissions, "b", "sco", "", expiry, "", "", version, "", "");
    byte[] digest =
        Wait.on(
            () -> {
              Mac mac = Mac.getInstance("HmacSHA256");
              mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
              return mac.doFinal(signed.getBytes(UTF_8));
            });
    return "sv=%s&ss=b&srt=sco&sp=%s&se=%s&sig=%s"
        .formatted(
            version,
            permissions,
            URLEncoder.encode(expiry, UTF_8),
            URLEncoder.encode(Base64.getEncoder().encodeToString(digest), UTF_8));
  }
}
