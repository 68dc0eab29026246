package io.parquetry.connect.storage;

/** The names of the settings that a store's errors point to. */
public final class Setting {
  public static final String URL = "storage.url";
  public static final String BUCKET = "bucket.allowed";
  public static final String ENDPOINT = "s3.endpoint";
  public static final String REGION = "s3.region";
  public static final String ACCESS_KEY = "s3.access.key.id";
  public static final String SECRET_KEY = "s3.secret.access.key";
  public static final String ROLE = "s3.role.arn";
  public static final String AZURE = "azure.connection.string";
  public static final String HADOOP_FILES = "hadoop.config.files";
  public static final String HADOOP_PREFIX = "hadoop.conf.";
  public static final String PRINCIPAL = "kerberos.principal";
  public static final String KEYTAB = "kerberos.keytab";
  public static final String OWNER = "file.owner";
  public static final String GROUP = "file.group";

  private Setting() {}
}
