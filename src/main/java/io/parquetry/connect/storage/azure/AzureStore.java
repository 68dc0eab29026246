package io.parquetry.connect.storage.azure;

import io.parquetry.connect.storage.NameLimits;
import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StorageSettings;
import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StorePaths;
import io.parquetry.connect.storage.StoredFile;
import io.parquetry.connect.storage.Upload;
import io.parquetry.connect.storage.hadoop.HadoopStore;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.fs.azurebfs.services.AbfsBlobClient;

/** A directory in an Azure container, for reading. */
public final class AzureStore extends HadoopStore {
  private final AzureClient client;

  public AzureStore(StorageSettings settings) {
    this(settings.url(), new AzureClient(settings));
  }

  private AzureStore(StorageUrl root, AzureClient client) {
    super(root, client);
    this.client = client;
  }

  @Override
  public void tryOut(boolean writes) throws IOException {
    if (writes) {
      throw readOnly();
    }
    page("", "");
  }

  @Override
  public List<StoredFile> list(String directory) throws IOException {
    StorageUrl url = root.resolve(directory);
    if (!client.call(url, (fs, path) -> fs.getAbfsStore().getClient() instanceof AbfsBlobClient)) {
      return super.list(directory);
    }
    return client
        .ifThere(url, (fs, path) -> new AzureListing(fs, root, directory).oneLevel())
        .orElse(List.of());
  }

  @Override
  public void walk(String directory, Predicate<String> enter, Consumer<StoredFile> files)
      throws IOException {
    Consumer<StoredFile> reached = StorePaths.onlyEntered(directory, enter, files);
    String marker = "";
    do {
      AzureListing.Page page = page(directory, marker);
      page.files().forEach(reached);
      marker = page.next();
    } while (!marker.isEmpty());
  }

  @Override
  public void createIfAbsent(String path, byte[] content) throws IOException {
    throw readOnly();
  }

  @Override
  public Upload upload(String path) throws IOException {
    throw readOnly();
  }

  @Override
  public void move(String from, String to, boolean replace) throws IOException {
    throw readOnly();
  }

  @Override
  public void delete(String path) throws IOException {
    throw readOnly();
  }

  @Override
  public NameLimits nameLimits() {
    return NameLimits.below(root, 1024, 1024);
  }

  private AzureListing.Page page(String directory, String marker) throws IOException {
    return client
        .ifThere(
            root.resolve(directory),
            (fs, path) -> new AzureListing(fs, root, directory).atAnyDepth(marker))
        .orElse(new AzureListing.Page(List.of(), ""));
  }

  private PermanentStoreException readOnly() {
    return PermanentStoreException.check(Setting.URL, "Azure can only be read.", null);
  }
}
