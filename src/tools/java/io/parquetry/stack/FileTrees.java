package io.parquetry.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Whole directories. */
public final class FileTrees {
  private FileTrees() {}

  /**
   * The regular files under a directory, sorted. A running writer may add and remove some
   * meanwhile.
   */
  public static List<Path> files(Path directory) {
    List<Path> files = new ArrayList<>();
    try (Stream<Path> children = Files.list(directory)) {
      for (Path child : children.sorted().toList()) {
        if (Files.isDirectory(child)) {
          files.addAll(files(child));
        } else if (Files.isRegularFile(child)) {
          files.add(child);
        }
      }
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  /**
   * The files that a query engine sees: it passes over names that start with an underscore or a
   * dot.
   */
  public static List<Path> dataFiles(Path directory) {
    Pattern hidden = Pattern.compile("(^|/)[_.]");
    return files(directory).stream()
        .filter(file -> !hidden.matcher(directory.relativize(file).toString()).find())
        .toList();
  }

  public static long bytes(List<Path> files) {
    return files.stream().mapToLong(file -> file.toFile().length()).sum();
  }

  public static void delete(Path directory) {
    if (Files.exists(directory)) {
      Wait.on(() -> PathUtils.deleteDirectory(directory));
    }
  }

  static void copy(Path from, Path to) throws IOException {
    PathUtils.copyDirectory(from, to);
  }
}
