package io.parquetry.quickstart;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One connector and the records to send it.
 *
 * @param sampleFile the connector's config, in {@code config/}
 * @param settings what to change in that config
 */
record Pipeline(
    String description, String sampleFile, Map<String, String> settings, List<Message> messages) {

  record Message(byte @Nullable [] key, byte @Nullable [] value) {
    ProducerRecord<byte[], byte[]> to(String topic) {
      return new ProducerRecord<>(topic, key, value);
    }
  }
}
