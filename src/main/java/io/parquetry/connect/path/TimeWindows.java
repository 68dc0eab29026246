package io.parquetry.connect.path;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * Numbers the spans of time in which a pattern's text cannot change. A span is cut by the local
 * clock and by each change of the zone's offset, so the hour that comes twice is two spans.
 */
final class TimeWindows {
  private final ZoneRules rules;
  private final long unitMillis;

  // The stretch around the latest time in which the zone's offset stays the same.
  private long from;
  private long until;
  private long offsetMillis;

  TimeWindows(ZoneId zone, ChronoUnit finest) {
    rules = zone.getRules();
    // Months and years vary in length; their days simply lead to the same directory.
    unitMillis = (finest.isTimeBased() ? finest : ChronoUnit.DAYS).getDuration().toMillis();
  }

  void addWindow(long epochMillis, RouteKey key) {
    if (epochMillis < from || epochMillis >= until) {
      findStretch(epochMillis);
    }
    key.add(Math.floorDiv(epochMillis + offsetMillis, unitMillis));
    key.add(from);
  }

  private void findStretch(long epochMillis) {
    Instant time = Instant.ofEpochMilli(epochMillis);
    ZoneOffsetTransition previous = rules.previousTransition(time.plusMillis(1));
    ZoneOffsetTransition next = rules.nextTransition(time);
    from = previous == null ? Long.MIN_VALUE : previous.toEpochSecond() * 1000;
    until = next == null ? Long.MAX_VALUE : next.toEpochSecond() * 1000;
    offsetMillis = rules.getOffset(time).getTotalSeconds() * 1000L;
  }
}
