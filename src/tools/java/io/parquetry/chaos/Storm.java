package io.parquetry.chaos;

import io.parquetry.stack.Broker;
import io.parquetry.stack.Wait;
import io.parquetry.stack.Worker;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Injects one fault after another under load. A fault counts for a store only if it met one of its
 * tasks, and the next comes only when every partition of every connector has committed again.
 */
final class Storm {
  /** So that a short run has every kind. */
  private static final List<Fault> OPENING = List.of(Fault.OUTAGE, Fault.FREEZE, Fault.KILL);

  /** Outages are few here because they fill the time that a killed worker takes to return. */
  private static final List<Fault> MIX =
      List.of(Fault.FREEZE, Fault.FREEZE, Fault.FREEZE, Fault.KILL, Fault.KILL, Fault.OUTAGE);

  private final Broker broker;
  private final Cluster cluster;
  private final List<Lake> lakes;
  private final Random random;
  private final PrintStream out;
  private final Map<Lake, Map<Fault, Integer>> struck = new LinkedHashMap<>();
  private final Progress progress;

  Storm(Broker broker, Cluster cluster, List<Lake> lakes, Random random, PrintStream out) {
    this.broker = broker;
    this.cluster = cluster;
    this.lakes = lakes;
    this.random = random;
    this.out = out;
    progress = new Progress(broker, cluster, lakes, out);
    lakes.forEach(lake -> struck.put(lake, new EnumMap<>(Fault.class)));
  }

  /** Goes on until each store has had so many faults, lets all catch up, and counts. */
  List<Tally> run(int faults) {
    long sent;
    try (Load load = new Load(broker)) {
      lakes.forEach(this::createConnector);
      progress.awaitCommits();
      long start = System.nanoTime();
      for (int round = 1;
          struck.values().stream().anyMatch(counts -> Tally.total(counts) < faults);
          round++) {
        String what = strike(round);
        progress.awaitCommits();
        out.printf(
            "%4d s  %3d  %s%n",
            TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), round, what);
      }
      sent = load.finish();
    }
    progress.awaitAll(sent);
    return lakes.stream()
        .map(lake -> Tally.count(lake, struck.get(lake), progress.failedTasks(lake), sent))
        .toList();
  }

  /** Files go by the wall clock, so no replay makes the same ones. */
  private void createConnector(Lake lake) {
    Map<String, String> config = new HashMap<>(lake.settings());
    config.put("connector.class", "io.parquetry.connect.ParquetSinkConnector");
    config.put("topics", Load.TOPIC);
    config.put("tasks.max", "2");
    config.put("rollover.interval", "500ms");
    config.put("time.source", "wallclock");
    config.put("directory.template", "{topic}/minute={time:HH-mm}");
    cluster.rest().create(lake.connector(), config);
  }

  private String strike(int round) {
    Fault wanted =
        round <= OPENING.size() ? OPENING.get(round - 1) : MIX.get(random.nextInt(MIX.size()));
    Optional<Worker> chosen = wanted == Fault.OUTAGE ? Optional.empty() : victim();
    if (chosen.isEmpty()) {
      return outage();
    }
    Worker victim = chosen.get();
    String what =
        count(
            wanted,
            lakes.stream().filter(lake -> cluster.runsTaskOf(victim, lake.connector())).toList());
    if (wanted == Fault.KILL) {
      cluster.kill(victim);
    } else {
      victim.process().pause();
    }
    // Half of the time the stores fail too, just as the other worker takes over.
    boolean both = round > OPENING.size() && random.nextBoolean();
    if (both) {
      sleep(Cluster.SESSION_TIMEOUT.toMillis());
      what += ", " + outage();
    }
    if (wanted == Fault.FREEZE) {
      sleep((both ? 0 : Cluster.SESSION_TIMEOUT.toMillis()) + random.nextInt(500, 2500));
      victim.process().resume();
    }
    return what;
  }

  /**
   * A worker with a task of the store that has met the fewest faults, if the other can take its
   * place.
   */
  private Optional<Worker> victim() {
    Lake spared =
        Collections.min(lakes, Comparator.comparing(lake -> Tally.total(struck.get(lake))));
    List<Worker> running = new ArrayList<>(cluster.running());
    Collections.shuffle(running, random);
    return running.stream()
        .filter(worker -> running.size() == 2 && cluster.runsTaskOf(worker, spared.connector()))
        .findFirst();
  }

  private String outage() {
    lakes.forEach(lake -> lake.outage().accept(true));
    sleep(random.nextInt(600, 1500));
    lakes.forEach(lake -> lake.outage().accept(false));
    return count(Fault.OUTAGE, lakes);
  }

  private String count(Fault fault, List<Lake> met) {
    met.forEach(lake -> struck.get(lake).merge(fault, 1, Integer::sum));
    return fault.name().toLowerCase(Locale.ROOT) + " " + met.stream().map(Lake::name).toList();
  }

  private static void sleep(long millis) {
    Wait.sleep(Duration.ofMillis(millis));
  }
}
