package io.parquetry.connect.source.read;

/** A column of the file cannot be read as the schema that was asked for. */
final class SchemaMismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SchemaMismatch(String reason) {
    super(reason, null, false, false);
  }

  SchemaMismatch in(String field) {
    return new SchemaMismatch("field '" + field + "': " + getMessage());
  }
}
