package io.parquetry.connect.storage.azure;

import io.parquetry.connect.storage.AzureAccount;
import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StorageSettings;
import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StoreCall;
import io.parquetry.connect.storage.StoredFile;
import io.parquetry.connect.storage.hadoop.HadoopClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.constants.FSOperationType;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.AbfsRestOperationException;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.InvalidConfigurationValueException;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.KeyProviderException;
import org.apache.hadoop.fs.azurebfs.services.ListResponseData;
import org.apache.hadoop.fs.azurebfs.utils.TracingContext;
import org.apache.hadoop.fs.azurebfs.utils.TracingHeaderFormat;
import org.jspecify.annotations.Nullable;

/** One store's connection to an Azure container. */
final class AzureClient extends HadoopClient<AzureBlobFileSystem> {
  private static final int PAGE = 5000;
  private static final Map<String, String> DEFAULTS =
      Map.of(
          // Outages are ridden out by the task, so the client gives up soon.
          "fs.azure.io.retry.max.retries", "2",
          "fs.azure.io.retry.backoff.interval", "200",
          "fs.azure.io.retry.min.backoff.interval", "200",
          // The source jumps between columns, so what is read ahead is wasted.
          "fs.azure.enable.readahead", "false",
          "fs.azure.enable.readahead.v2", "false",
          "fs.azure.networking.library", "JDK_HTTP_URL_CONNECTION",
          "fs.azure.skipUserGroupMetadataDuringInitialization", "true");

  private final StorageSettings settings;

  AzureClient(StorageSettings settings) {
    this.settings = settings;
  }

  @Override
  protected AzureBlobFileSystem connect() throws IOException {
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

  /**
   * Lists one page of the files at any depth, where Hadoop's file system would ask for each
   * directory.
   *
   * @return where the next page starts, if there is one
   */
  @Nullable String listFlat(
      StorageUrl root, String directory, @Nullable String token, Consumer<StoredFile> files)
      throws IOException {
    StorageUrl url = root.resolve(directory);
    // Under LISTSTATUS the client would go on to repair others' unfinished renames.
    TracingContext tracing =
        new TracingContext(
            "", "", FSOperationType.GET_FILESTATUS, TracingHeaderFormat.ALL_ID_FORMAT, null);
    Optional<ListResponseData> page =
        ifThere(
            url,
            (fs, path) ->
                fs.getAbfsStore()
                    .getClient()
                    .listPath("/" + url.path(), true, PAGE, token, tracing, fs.getUri()));
    for (FileStatus status : page.map(ListResponseData::getFileStatusList).orElse(List.of())) {
      String key = status.getPath().toUri().getPath().substring(1);
      if (!status.isDirectory() && key.length() > url.path().length()) {
        files.accept(
            stored(key.substring(root.path().isEmpty() ? 0 : root.path().length() + 1), status));
      }
    }
    return page.map(ListResponseData::getContinuationToken).orElse(null);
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
}
