package io.parquetry.connect.storage;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** A whole store in memory. As on S3, a file appears when its upload is finished. */
public final class MemoryStore implements Store {
  private final NavigableMap<String, Content> files = new TreeMap<>();
  private final Map<String, MemoryStore> buckets = new ConcurrentHashMap<>();
  private final String name;
  private final LongSupplier clock;

  public MemoryStore() {
    this(System::currentTimeMillis);
  }

  /** A store whose files take their modification time from a clock, in milliseconds. */
  public MemoryStore(LongSupplier clock) {
    this("store", clock);
  }

  private MemoryStore(String name, LongSupplier clock) {
    this.name = name;
    this.clock = clock;
  }

  /** Every file at this moment, by path. */
  public synchronized SortedMap<String, byte[]> files() {
    SortedMap<String, byte[]> copy = new TreeMap<>();
    files.forEach((path, content) -> copy.put(path, content.bytes()));
    return copy;
  }

  /** Creates or replaces a file. */
  public synchronized void put(String path, byte[] content) {
    files.put(StorePaths.checked(path), new Content(content.clone(), clock.getAsLong()));
  }

  @Override
  public synchronized void createIfAbsent(String path, byte[] content) throws IOException {
    if (files.containsKey(path)) {
      throw new FileAlreadyExistsException(url(path));
    }
    put(path, content);
  }

  @Override
  public synchronized Optional<byte[]> read(String path) {
    return Optional.ofNullable(files.get(path)).map(content -> content.bytes().clone());
  }

  @Override
  public Upload upload(String path) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return new StreamUpload() {
      @Override
      protected void append(byte[] more, int offset, int length) {
        bytes.write(more, offset, length);
      }

      @Override
      protected void complete() {
        put(path, bytes.toByteArray());
      }

      @Override
      protected void discard() {
        delete(path);
      }
    };
  }

  @Override
  public SeekableByteChannel open(StoredFile file) throws IOException {
    byte[] bytes = read(file.path()).orElseThrow(() -> new NoSuchFileException(url(file.path())));
    return new ReadChannel(bytes.length) {
      @Override
      protected int readAt(long position, byte[] target, int offset, int length) {
        System.arraycopy(bytes, (int) position, target, offset, length);
        return length;
      }

      @Override
      protected void release() {}
    };
  }

  @Override
  public synchronized Optional<StoredFile> find(String path) {
    return Optional.ofNullable(files.get(path))
        .map(content -> new StoredFile(path, content.bytes().length, content.modified(), false));
  }

  @Override
  public synchronized List<StoredFile> list(String directory) {
    String parent = StorePaths.checked(directory);
    Set<String> children = new TreeSet<>();
    for (String path : below(parent).keySet()) {
      int end = path.indexOf('/', parent.length() + 1);
      children.add(end < 0 ? path : path.substring(0, end));
    }
    return children.stream()
        .map(path -> find(path).orElse(new StoredFile(path, 0, 0, true)))
        .toList();
  }

  @Override
  public synchronized void move(String from, String to, boolean replace) throws IOException {
    if (!files.containsKey(from)) {
      throw new NoSuchFileException(url(from));
    }
    if (!replace && files.containsKey(to)) {
      throw new FileAlreadyExistsException(url(to));
    }
    files.put(StorePaths.checked(to), files.remove(from));
  }

  @Override
  public synchronized void delete(String path) {
    files.remove(path);
  }

  @Override
  public MemoryStore inBucket(String bucket) {
    return bucket == null
        ? this
        : buckets.computeIfAbsent(bucket, key -> new MemoryStore(key, clock));
  }

  @Override
  public NameLimits nameLimits() {
    return new NameLimits(255, 1024);
  }

  @Override
  public String url(String path) {
    return "memory://" + name + "/" + path;
  }

  @Override
  public void close() {}

  private SortedMap<String, Content> below(String directory) {
    return directory.isEmpty()
        ? files
        : files.subMap(directory + "/", directory + (char) ('/' + 1));
  }

  private record Content(byte[] bytes, long modified) {}
}
