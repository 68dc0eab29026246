package io.parquetry.connect.sink.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {

  /** {@code -Dsimulation.seeds=N} searches longer, and {@code -Dsimulation.seed=S} replays one. */
  @Test
  void theFourInvariantsHoldThroughEveryFault() {
    Long only = Long.getLong("simulation.seed");
    LongStream seeds =
        only == null
            ? LongStream.range(0, Long.getLong("simulation.seeds", 3000))
            : LongStream.of(only);
    seeds.forEach(Simulation::run);
  }

  @Test
  void aSeedReplaysExactly() {
    for (long seed = 0; seed < 20; seed++) {
      assertThat(Simulation.run(seed)).isNotEmpty().containsExactlyEntriesOf(Simulation.run(seed));
    }
  }
}
