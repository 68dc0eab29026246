package io.parquetry.connect.input.avro;

import io.parquetry.connect.buffer.Vector;

/** Decodes one value of one Avro schema into a slot, which it leaves unfilled for a null. */
@FunctionalInterface
interface Decoder {

  void decode(AvroInput in, Vector vector, int slot);
}
