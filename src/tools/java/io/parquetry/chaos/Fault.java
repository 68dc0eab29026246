package io.parquetry.chaos;

/** What is done to the workers and the stores. */
enum Fault {
  KILL,
  FREEZE,
  OUTAGE
}
