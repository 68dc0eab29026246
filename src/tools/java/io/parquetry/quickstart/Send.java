package io.parquetry.quickstart;

import io.parquetry.stack.Broker;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends each line of standard input as a message, to the broker of {@code bin/quickstart --keep}.
 */
public final class Send {
  private Send() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2) {
      System.err.println("Usage: bin/tool " + Send.class.getName() + " BROKER TOPIC < LINES");
      System.exit(2);
    }
    List<byte[]> lines = UserFile.lines(System.in.readAllBytes());
    try (Broker broker = Broker.at(args[0])) {
      broker.send(
          lines.stream().map(line -> new ProducerRecord<byte[], byte[]>(args[1], line)).toList());
    }
    System.out.println("Messages sent: " + lines.size());
  }
}
