package io.parquetry.connect.storage;

/** The kinds of storage that a URL can name. */
public enum StoreKind {
  LOCAL,
  HDFS,
  S3,
  AZURE
}
