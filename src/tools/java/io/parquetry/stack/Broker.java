package io.parquetry.stack;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A stock Kafka broker in a process of its own, and clients for it. */
public final class Broker implements AutoCloseable {
  public static final String KAFKA_VERSION = "4.4.0";

  /** The largest message that the broker takes. */
  public static final int MAX_MESSAGE_BYTES = 20 << 20;

  private final String bootstrapServers;
  private final Runnable stop;
  private final Admin admin;
  private final Producer<byte[], byte[]> producer;

  Broker(String bootstrapServers, Runnable stop) {
    this.bootstrapServers = bootstrapServers;
    this.stop = stop;
    this.admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers));
    this.producer = newProducer(Map.of("max.request.size", Integer.toString(MAX_MESSAGE_BYTES)));
  }

  public static Broker start() {
    return BrokerLaunch.start(Jvm.quick());
  }

  /** Clients for a broker that someone else started. Closing them leaves it running. */
  public static Broker at(String bootstrapServers) {
    return new Broker(bootstrapServers, () -> {});
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  public Admin admin() {
    return admin;
  }

  /**
   * Returns once every partition answers. A producer that starts sooner can have its first batch
   * refused and its second accepted, and then never gets the first one in.
   */
  public void createTopic(String topic, int partitions) {
    Wait.on(
        () -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get());
    Map<TopicPartition, OffsetSpec> ends = ends(topic, partitions);
    Wait.until(
        "the partitions of " + topic,
        () -> Wait.unlessFailed(admin.listOffsets(ends).all()).isPresent());
  }

  /** Sends the records, and returns once the broker has them all. */
  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
    producer.flush();
    sent.forEach(result -> Wait.on(result::get));
  }

  /** Sends values without keys to partition 0. A null is a tombstone. */
  public void send(String topic, byte[]... values) {
    send(
        Stream.of(values)
            .map(value -> new ProducerRecord<byte[], byte[]>(topic, 0, null, value))
            .toList());
  }

  /** As {@link #send(String, byte[][])}, for text. */
  public void sendText(String topic, String... values) {
    send(topic, Stream.of(values).map(Messages::text).toArray(byte[][]::new));
  }

  /**
   * Waits for the topic to hold at least so many committed records, and returns all that it holds.
   */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic, int atLeast) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (Consumer<byte[], byte[]> consumer = newConsumer()) {
      Wait.until("topic " + topic, () -> !consumer.partitionsFor(topic).isEmpty());
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      Wait.until(
          atLeast + " records in " + topic,
          () -> {
            do {
              consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            } while (consumer.endOffsets(partitions).entrySet().stream()
                .anyMatch(end -> consumer.position(end.getKey()) < end.getValue()));
            return records.size() >= atLeast;
          });
    }
    return records;
  }

  public Map<TopicPartition, Long> endOffsets(String topic) {
    Map<TopicPartition, OffsetSpec> ends = ends(topic, producer.partitionsFor(topic).size());
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Wait.on(() -> admin.listOffsets(ends).all().get())
        .forEach((partition, end) -> offsets.put(partition, end.offset()));
    return offsets;
  }

  public boolean sinkHasCaughtUp(String connector, String topic) {
    return hasCaughtUp(ConsumerGroup.ofSink(this, connector).name(), topic);
  }

  /** Whether the group has committed all of the topic. */
  public boolean hasCaughtUp(String group, String topic) {
    Map<TopicPartition, Long> committed = new ConsumerGroup(admin, group).offsets();
    return endOffsets(topic).entrySet().stream()
        .allMatch(end -> committed.getOrDefault(end.getKey(), 0L) >= end.getValue());
  }

  /** A producer with settings of its own, such as a transactional id. The caller closes it. */
  public Producer<byte[], byte[]> newProducer(Map<String, String> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", bootstrapServers);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    stop.run();
  }

  private static Map<TopicPartition, OffsetSpec> ends(String topic, int partitions) {
    return IntStream.range(0, partitions)
        .mapToObj(partition -> new TopicPartition(topic, partition))
        .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
  }

  private Consumer<byte[], byte[]> newConsumer() {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "allow.auto.create.topics",
            "false",
            "fetch.max.wait.ms",
            "50"),
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer());
  }
}
