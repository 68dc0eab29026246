package io.parquetry.connect.types;

/** A table that leads from the types in which values arrive to those in which they are stored. */
public enum TypeMapping {
  PORTABLE
}
