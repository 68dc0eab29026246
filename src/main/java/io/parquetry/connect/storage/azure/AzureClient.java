package io.parquetry.connect.storage.azure;

import io.parquetry.connect.storage.AzureAccount;
import io.parquetry.connect.storage.HadoopSettings;
import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StorageSettings;
import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StoreCall;
import io.parquetry.connect.storage.hadoop.HadoopClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.AbfsRestOperationException;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.InvalidConfigurationValueException;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.KeyProviderException;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.ShellBasedUnixGroupsMapping;

/** One store's connection to an Azure container. */
final class AzureClient extends HadoopClient<AzureBlobFileSystem> {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          // Outages are ridden out by the task, so the client gives up soon.
          "fs.azure.io.retry.max.retries",
          "2",
          "fs.azure.io.retry.backoff.interval",
          "200",
          "fs.azure.io.retry.min.backoff.interval",
          "200",
          // The source jumps between columns, so what is read ahead is wasted.
          "fs.azure.enable.readahead",
          "false",
          "fs.azure.enable.readahead.v2",
          "false",
          // The default first tries OpenSSL, which it registers for the whole JVM and logs about.
          "fs.azure.ssl.channel.mode",
          "Default_JSSE",
          "fs.azure.networking.library",
          "JDK_HTTP_URL_CONNECTION",
          "fs.azure.skipUserGroupMetadataDuringInitialization",
          "true");

  private final StorageSettings settings;

  AzureClient(StorageSettings settings) {
    this.settings = settings;
  }

  @Override
  protected AzureBlobFileSystem connect() throws IOException {
    withoutNativeGroups();
    String[] authority = settings.url().authority().split("@");
    String host = authority[1];
    Map<String, String> defaults = new HashMap<>(DEFAULTS);
    AzureAccount account = settings.azure();
    if (account != null) {
      host = account.host(host);
      defaults.putAll(account.properties(host));
    }
    Configuration conf = settings.hadoop().load(defaults);
    URI container = URI.create("abfs://" + authority[0] + "@" + host);
    return guarded(
        settings.url(),
        () -> {
          AzureBlobFileSystem fileSystem = new AzureBlobFileSystem();
          fileSystem.initialize(container, conf);
          return fileSystem;
        });
  }

  /** Azure's messages repeat the request and its signature, so none is passed on. */
  @Override
  public <T> T guarded(StorageUrl url, StoreCall<T> request) throws IOException {
    try {
      return request.run();
    } catch (KeyProviderException | InvalidConfigurationValueException e) {
      throw PermanentStoreException.check(
          Setting.AZURE, "There are no usable credentials for " + url + ".", null);
    } catch (IOException e) {
      AbfsRestOperationException answer =
          ExceptionUtils.throwableOfType(e, AbfsRestOperationException.class);
      if (answer == null) {
        throw e;
      }
      if (answer
          .toString()
          .matches("(?s).*(ContainerNotFound|FilesystemNotFound|container does not exist).*")) {
        throw PermanentStoreException.check(
            Setting.URL, "The container of " + url + " does not exist.", null);
      }
      throw switch (answer.getStatusCode()) {
        case 401, 403 ->
            PermanentStoreException.check(
                Setting.AZURE, "Azure denies access to " + url + ".", null);
        case 404 -> new NoSuchFileException(url.toString());
        case -1 ->
            new IOException(
                url
                    + ": Azure gave no answer ("
                    + ExceptionUtils.getRootCause(e).getClass().getSimpleName()
                    + ").");
        default ->
            new IOException(url + ": Azure answered with status " + answer.getStatusCode() + ".");
      };
    }
  }

  /**
   * Hadoop makes its mapping of users to groups once, and the default one warns that there is no
   * native library before it falls back to this one.
   */
  private static void withoutNativeGroups() throws IOException {
    Groups.getUserToGroupsMappingService(
        HadoopSettings.DEFAULT.load(
            Map.of("hadoop.security.group.mapping", ShellBasedUnixGroupsMapping.class.getName())));
  }
}
