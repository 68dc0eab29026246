package io.parquetry.quickstart;

/** A mistake of the user's, which gets a message and no stack trace. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }
}
