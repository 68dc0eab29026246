package io.parquetry.connect.path;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** The java.time pattern in a {@code {time:...}} placeholder. It may span directory levels. */
public final class TimePattern {
  /** English names, and ISO weeks, on every machine. */
  private static final Locale LOCALE = Locale.forLanguageTag("en-u-rg-dezzzz");

  private static final ZonedDateTime SAMPLE = Instant.EPOCH.atZone(ZoneOffset.UTC);

  private final DateTimeFormatter formatter;
  private final ChronoUnit unit;

  /**
   * Compiles a pattern.
   *
   * @throws IllegalArgumentException with what is wrong with it
   */
  public TimePattern(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", "");
    if (letters.contains("Y") && !letters.contains("w")) {
      throw new IllegalArgumentException(
          "In {time:"
              + pattern
              + "}, YYYY is the week-based year, which is wrong in the days around New Year. Write yyyy.");
    }
    try {
      formatter = DateTimeFormatter.ofPattern(pattern, LOCALE);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "{time:"
              + pattern
              + "} is not a java.time pattern such as yyyy-MM-dd: "
              + e.getMessage()
              + ". Put plain words in single quotes.",
          e);
    }
    unit = finestUnit(letters);
  }

  /** The shortest span that the pattern tells apart, from milliseconds to years. */
  public ChronoUnit unit() {
    return unit;
  }

  /** The text for a time, escaped for a path but for the pattern's own {@code /} and {@code =}. */
  public String format(ZonedDateTime time) {
    return HiveEscaping.escapeExcept(formatter.format(time), "/=");
  }

  /** The text for a missing time: as many levels as any other, each with its name. */
  String formatNull(String nullValue) {
    return Arrays.stream(sample().split("/", -1))
        .map(level -> level.isEmpty() ? "" : level.substring(0, level.indexOf('=') + 1) + nullValue)
        .collect(Collectors.joining("/"));
  }

  String sample() {
    return format(SAMPLE);
  }

  private static ChronoUnit finestUnit(String letters) {
    if (letters.matches(".*[SAnN].*")) {
      return ChronoUnit.MILLIS;
    } else if (letters.contains("s")) {
      return ChronoUnit.SECONDS;
    } else if (letters.matches(".*[mB].*")) {
      return ChronoUnit.MINUTES;
    } else if (letters.matches(".*[HhKka].*")) {
      return ChronoUnit.HOURS;
    } else if (letters.matches(".*[dDEecFgwW].*")) {
      return ChronoUnit.DAYS;
    }
    return letters.matches(".*[MLQq].*") ? ChronoUnit.MONTHS : ChronoUnit.YEARS;
  }
}
