package io.parquetry.connect;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the arrows between packages that docs/architecture.md draws. */
class ArchitectureTest {
  private static final String ROOT = "io.parquetry.connect";

  private static final JavaClasses PLUGIN =
      new ClassFileImporter()
          .importUrl(
              io.parquetry.connect.types.Column.class
                  .getProtectionDomain()
                  .getCodeSource()
                  .getLocation());

  /** What each package may use, beside {@code metrics}. The root package may use all. */
  private static final Map<String, List<String>> ARROWS =
      Map.ofEntries(
          Map.entry(
              "config",
              List.of(
                  "sink", "source", "commit", "input", "path", "record", "format", "buffer",
                  "types", "storage")),
          Map.entry(
              "sink",
              List.of("commit", "input", "path", "record", "format", "buffer", "types", "storage")),
          Map.entry(
              "source", List.of("input", "path", "record", "format", "buffer", "types", "storage")),
          Map.entry("commit", List.of("storage")),
          Map.entry("input", List.of("path", "record", "buffer", "types", "storage")),
          Map.entry("path", List.of("record", "buffer", "types")),
          Map.entry("record", List.of("buffer", "types")),
          Map.entry("format", List.of("buffer", "types")),
          Map.entry("buffer", List.of("types")),
          Map.entry("types", List.of()),
          Map.entry("storage", List.of()),
          Map.entry("metrics", List.of()));

  static Set<String> packages() {
    return new TreeSet<>(ARROWS.keySet());
  }

  @ParameterizedTest
  @MethodSource("packages")
  void aPackageUsesOnlyWhatItsArrowsAllow(String name) {
    Stream<String> forbidden =
        packages().stream()
            .filter(
                other ->
                    !other.equals(name)
                        && !other.equals("metrics")
                        && !ARROWS.get(name).contains(other));
    noClasses()
        .that()
        .resideInAPackage(tree(name))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(treesAndRoot(forbidden))
        .check(PLUGIN);
  }

  @Test
  void everyClassIsInAPackageThatHasArrows() {
    classes().should().resideInAnyPackage(treesAndRoot(packages().stream())).check(PLUGIN);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching(ROOT + ".(*)..").should().beFreeOfCycles().check(PLUGIN);
  }

  /**
   * The rest of Kafka's classes change between releases, and the worker's release is not ours to
   * choose.
   */
  @Test
  void onlyThePublicApiOfKafkaIsUsed() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..internals..",
            "org.apache.kafka.common.utils..",
            "org.apache.kafka.connect.runtime..")
        .check(PLUGIN);
  }

  private static String tree(String name) {
    return ROOT + "." + name + "..";
  }

  private static String[] treesAndRoot(Stream<String> names) {
    return Stream.concat(Stream.of(ROOT), names.map(ArchitectureTest::tree)).toArray(String[]::new);
  }
}
