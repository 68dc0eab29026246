package io.parquetry.chaos;

import io.parquetry.stack.Broker;
import io.parquetry.stack.Messages;
import io.parquetry.stack.Wait;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Sends records numbered from zero at a steady rate. */
final class Load implements AutoCloseable {
  static final String TOPIC = "chaos";
  static final int PARTITIONS = 4;

  private static final int RECORDS_PER_TICK = 50;
  private static final long TICK_MS = 100;
  private static final Schema SCHEMA =
      SchemaBuilder.struct().field("id", Schema.INT64_SCHEMA).build();

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong sent = new AtomicLong();
  private final ScheduledFuture<?> ticks;

  Load(Broker broker) {
    broker.createTopic(TOPIC, PARTITIONS);
    ticks = thread.scheduleWithFixedDelay(() -> tick(broker), 0, TICK_MS, TimeUnit.MILLISECONDS);
  }

  /** Stops, and says how many records the broker has taken. */
  long finish() {
    if (ticks.isDone()) {
      Wait.on(ticks::get);
    }
    thread.shutdown();
    Wait.until("the last records to be sent", thread::isTerminated);
    return sent.get();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void tick(Broker broker) {
    broker.send(
        LongStream.range(sent.get(), sent.get() + RECORDS_PER_TICK)
            .mapToObj(Load::record)
            .toList());
    sent.addAndGet(RECORDS_PER_TICK);
  }

  private static ProducerRecord<byte[], byte[]> record(long id) {
    return new ProducerRecord<>(
        TOPIC, (int) (id % PARTITIONS), null, Messages.json(new Struct(SCHEMA).put("id", id)));
  }
}
