package io.parquetry.connect.record.pick;

import io.parquetry.connect.record.Cell;
import io.parquetry.connect.record.Row;
import org.apache.kafka.connect.sink.SinkRecord;

/** A selector at work. It remembers where it found its value, so it serves one thread. */
@FunctionalInterface
public interface Picker {

  Cell pick(SinkRecord record, Row row);
}
