package io.parquetry.chaos;

import io.parquetry.stack.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A directory that can be cut off, as a mount can. It is reached through a symbolic link, which
 * points at itself during an outage, so that every call fails.
 */
public record LocalMount(Path path, Path disk) {

  public LocalMount {
    Wait.on(() -> Files.createSymbolicLink(path, disk));
  }

  public void setDown(boolean down) {
    Wait.on(
        () -> {
          Path next = Files.createSymbolicLink(Path.of(path + ".next"), down ? path : disk);
          return Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
        });
  }
}
