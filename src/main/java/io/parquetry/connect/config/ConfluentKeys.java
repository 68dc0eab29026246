package io.parquetry.connect.config;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What stands here for the settings of Confluent's S3 and HDFS sinks. */
final class ConfluentKeys {
  /** Their settings, the one of ours to turn to, and how. */
  private static final String TABLE =
      """
      s3.bucket.name | storage.url | as s3://bucket
      hdfs.url | storage.url | as hdfs://namenode:8020/directory
      store.url | storage.url | for HDFS, or s3.endpoint for an S3 server
      storage.class | storage.url | whose scheme picks the store
      logs.dir | storage.url | under which the commit log is kept, in _connect
      topics.dir | directory.template | starting with it, as in topics/{topic}
      partitioner.class directory.delim | directory.template | as in topics/{topic}/partition={partition}
      partition.field.name | directory.template | as in topics/{topic}/country={value.country}
      path.format partition.duration.ms locale | directory.template | as in topics/{topic}/day={time:yyyy-MM-dd}
      file.delim filename.offset.zero.pad.width format.bytearray.extension | file.name.template | which spells the whole name
      timestamp.extractor timestamp.field | time.source | as timestamp, wallclock or value.field
      timezone | time.zone | with the same value
      flush.size | rollover.records | or only rollover.interval, for larger files
      rotate.interval.ms rotate.schedule.interval.ms | rollover.interval | with the same value
      format.class | output.format | as parquet or raw
      format.bytearray.separator | raw.terminator | with the same value
      parquet.codec avro.codec s3.compression.type | parquet.compression | as snappy, gzip, zstd or uncompressed
      s3.compression.level | parquet.compression.level | for gzip or zstd
      behavior.on.null.values | tombstones | as skip, fail or write
      store.kafka.keys store.kafka.headers keys.format.class headers.format.class | members | as k=key,h=headers
      schema.compatibility | schema.file.template | to see the schemas: each gets files of its own, and none is projected
      enhanced.avro.schema.support connect.meta.data schemas.cache.config schema.cache.size | type.mapping | to choose column types: records are not converted to Avro
      hive.integration hive.metastore.uris hive.database hive.conf.dir hive.home | directory.template | with name=value levels, and define the table yourself
      retry.backoff.ms s3.retry.backoff.ms s3.part.retries | storage.retry.timeout | for how long to go on trying
      aws.access.key.id | s3.access.key.id | with the same value
      aws.secret.access.key | s3.secret.access.key | with the same value
      s3.credentials.provider.class s3.credentials.provider.sts.role.arn s3.credentials.provider.sts.role.session.name | s3.role.arn | for a role, or nothing for the default chain
      s3.credentials.provider.sts.role.external.id | s3.role.external.id | with the same value
      s3.path.style.access.enabled | s3.path.style | with the same value
      s3.ssea.name | hadoop.conf.fs.s3a.encryption.algorithm | as AES256, SSE-KMS or SSE-C
      s3.sse.kms.key.id s3.sse.customer.key | hadoop.conf.fs.s3a.encryption.key | with the same value
      s3.acl.canned | hadoop.conf.fs.s3a.acl.default | spelled as in BucketOwnerFullControl
      s3.send.digest | hadoop.conf.fs.s3a.create.checksum.algorithm | as CRC32C or SHA256
      s3.http.send.expect.continue | hadoop.conf.fs.s3a.connection.expect.continue | with the same value
      s3.part.size | hadoop.conf.fs.s3a.multipart.size | with the same value
      s3.proxy.url s3.proxy.user s3.proxy.password | hadoop.conf.fs.s3a.proxy.host | and .port, .username and .password beside it
      hadoop.conf.dir hadoop.home | hadoop.config.files | naming core-site.xml and hdfs-site.xml
      hdfs.authentication.kerberos connect.hdfs.principal | kerberos.principal | which switches Kerberos on
      connect.hdfs.keytab kerberos.ticket.renew.period.ms | kerberos.keytab | from which the login renews itself
      hdfs.namenode.principal | hadoop.conf.dfs.namenode.kerberos.principal | with the same value
      """;

  static final Map<String, Counterpart> COUNTERPARTS =
      TABLE
          .lines()
          .map(line -> line.split(" \\| "))
          .flatMap(
              row ->
                  Stream.of(row[0].split(" "))
                      .map(name -> Map.entry(name, new Counterpart(row[1], row[2]))))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private ConfluentKeys() {}

  record Counterpart(String key, String how) {

    String advice() {
      return "This is a setting of Confluent's connectors. Remove it, and use "
          + key
          + ", "
          + how
          + ". See docs/migration.md.";
    }
  }
}
