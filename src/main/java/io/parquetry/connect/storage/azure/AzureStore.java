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
import java.util.function.Consumer;
import java.util.function.Predicate;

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
    client.listFlat(root, "", null, file -> {});
  }

  @Override
  public void walk(String directory, Predicate<String> enter, Consumer<StoredFile> files)
      throws IOException {
    Consumer<StoredFile> reached = StorePaths.onlyEntered(directory, enter, files);
    String token = null;
    do {
      token = client.listFlat(root, directory, token, reached);
    } while (token != null && !token.isEmpty());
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

  private PermanentStoreException readOnly() {
    return PermanentStoreException.check(Setting.URL, "Azure can only be read.", null);
  }
}
