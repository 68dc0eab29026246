package io.parquetry.connect.input.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetry.connect.input.ReaderRig;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MalformedJsonTest {
  private final ReaderRig task = new ReaderRig("input.format", "json");

  @Test
  void aMessageCutOffAnywhereSaysSo() {
    String whole = "{'name':'secret','n':-12.5e3,'ok':true,'l':[1,'é'],'none':null}";
    for (int i = 0; i < 2; i++) {
      for (int length = 1; length < whole.length(); length++) {
        assertThat(task.refusal(whole.substring(0, length)))
            .as("at %d", length)
            .contains("cut off")
            .doesNotContain("secret");
      }
      assertThat(task.read(whole)).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ff", "c0af", "e080af", "eda080", "f4908080", "c3", "e282"})
  void badUtf8IsNamed(String hex) {
    task.read("{'a':'x'}");
    assertThat(task.refusal(HexFormat.of().parseHex("7b2261223a22" + hex + "227d")))
        .contains("not valid UTF-8");
    assertThat(task.refusal(HexFormat.of().parseHex("7b22" + hex + "223a317d")))
        .contains("not valid UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'a':", "{'payload':", "{'schema':{'type':'struct','fields':"})
  void tenThousandLevelsAreRefused(String start) {
    assertThat(task.refusal(start + "[".repeat(10_000) + "]".repeat(10_000) + "}"))
        .contains("input.max.depth");
  }

  @Test
  void theDepthLimitCountsFromTheRow() {
    ReaderRig shallow = new ReaderRig("input.format", "json", "input.max.depth", "2");
    assertThat(shallow.read("[{'a':[1]}]")).hasSize(1);
    assertThat(shallow.refusal("{'b':[[1]]}")).contains("more than 2 levels");
    ReaderRig maps = new ReaderRig("input.max.depth", "2");
    assertThat(maps.readValue(List.of(Map.of("a", List.of(1))))).hasSize(1);
    assertThatThrownBy(() -> maps.readValue(Map.of("b", List.of(List.of(1)))))
        .hasMessageContaining("more than 2 levels");
  }

  @Test
  void otherFaultsNameTheirCauseAndQuoteNothing() {
    assertThat(task.refusal("{'a':secret}"))
        .contains("not valid JSON near byte")
        .doesNotContain("secret");
    assertThat(task.refusal("{'a':'tab\there'}")).contains("not valid JSON");
    assertThat(task.refusal("{'a':1} trailing")).contains("not valid JSON");
    assertThat(task.refusal("'{}'")).contains("encoded it twice");
    assertThat(task.refusal("{'a':" + "9".repeat(5000) + "}")).contains("1000 digits");
    assertThat(task.refusal(new byte[] {0, 0, 0, 0, 7, 2})).contains("input.format=avro");
    assertThatThrownBy(() -> task.readValue(Map.of("a", 1)))
        .hasMessageContaining("ByteArrayConverter");
  }

  @Test
  void rescuedPathsCannotOutgrowAMessageWithoutLimit() {
    String name = "'" + "n".repeat(250) + "'";
    String start = ("{" + name + ":").repeat(20) + "[";
    String end = "]" + "}".repeat(20);
    task.read(start + "true" + end);
    assertThat(task.refusal(start + "1,".repeat(5000) + "1" + end)).contains("_rescued");
  }

  @Test
  void theParserIsSoundAfterItWasRenewed() {
    String row = "{'text':'" + "x".repeat(1 << 20) + "'}";
    for (int i = 0; i < 7; i++) {
      assertThat(task.read(row).get(0).equals(row)).isTrue();
    }
  }

  @Test
  void valuesThatGrowthWillTakeDoNotCountTowardsThatLimit() {
    String start = ("{'" + "n".repeat(250) + "':").repeat(20) + "[";
    String end = "]" + "}".repeat(20);
    task.read(start + "1" + end);
    assertThat(task.read(start + "0.5,".repeat(5000) + "1" + end).get(0))
        .doesNotContain("_rescued");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{,'a':1,'b':2}",
        "{'a':1 'b':2}",
        "{'a':1,,'b':2}",
        "{'a':1,'b':2,}",
        "{'a':1,'b':2 'c':3}",
        "{'a':01,'b':2}",
        "{'a':1.,'b':2}",
        "{'a':1.2.3,'b':2}",
        "{'a':1e,'b':2}",
        "{'a':nul,'b':2}",
        "{'a':truex,'b':2}",
        "{'a':[1},'b':2}",
        "{'a':1x,'b':2}"
      })
  void expectedNamesAreNoWayAroundTheGrammar(String message) {
    task.read("{'a':1,'b':2}");
    assertThat(task.refusal(message + " ".repeat(20))).contains("JSON");
  }
}
