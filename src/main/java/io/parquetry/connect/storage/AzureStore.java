package io.parquetry.connect.storage;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A directory in an Azure container, for reading. */
final class AzureStore extends BaseStore {
  private final AzureClient client;

  AzureStore(StorageSettings settings) {
    super(settings.url());
    this.client = new AzureClient(settings);
  }

  @Override
  void tryOut(boolean writes) throws IOException {
    if (writes) {
      throw readOnly();
    }
    client.listFlat(root, "", null, file -> {});
  }

  @Override
  public Optional<byte[]> read(String path) throws IOException {
    return client.read(root.resolve(path));
  }

  @Override
  public SeekableByteChannel open(StoredFile file) throws IOException {
    return client.open(root.resolve(file.path()), file.length());
  }

  @Override
  public Optional<StoredFile> find(String path) throws IOException {
    return client.find(root, path);
  }

  @Override
  public List<StoredFile> list(String directory) throws IOException {
    return client.list(root, directory);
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

  @Override
  public void close() throws IOException {
    client.close();
  }

  private PermanentStoreException readOnly() {
    return PermanentStoreException.check(Setting.URL, "Azure can only be read.", null);
  }
}
