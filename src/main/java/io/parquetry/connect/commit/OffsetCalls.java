package io.parquetry.connect.commit;

import io.parquetry.connect.storage.StatePaths;
import org.apache.kafka.common.TopicPartition;

/** Spells out, for messages, the REST call that moves one partition. */
public record OffsetCalls(String connector, TopicPartition partition) {

  /** The call that has the partition read again from its start. */
  public String reset() {
    return call("null");
  }

  /** The call that has the partition go on from an offset. */
  public String moveTo(long offset) {
    return call("{\"kafka_offset\":" + offset + "}");
  }

  private String call(String offset) {
    return "PATCH /connectors/%s/offsets {\"offsets\":[{\"partition\":{\"kafka_topic\":\"%s\",\"kafka_partition\":%s},\"offset\":%s}]}"
        .formatted(
            StatePaths.urlEncoded(connector), partition.topic(), partition.partition(), offset);
  }
}
