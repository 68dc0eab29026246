package io.parquetry.connect.storage;

import org.jspecify.annotations.Nullable;

/** Who may use the files and directories that a sink creates. Null keeps the store's default. */
public record FileAccess(@Nullable Integer umask, @Nullable String owner, @Nullable String group) {

  public static final FileAccess DEFAULT = new FileAccess(null, null, null);
}
