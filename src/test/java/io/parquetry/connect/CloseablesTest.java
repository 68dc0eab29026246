package io.parquetry.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CloseablesTest {
  @Test
  void partsCloseOnceAndNewestFirstEvenIfOneFails() {
    List<String> closed = new ArrayList<>();
    Closeables parts = new Closeables();
    for (String name : List.of("store", "reader")) {
      AutoCloseable part =
          () -> {
            closed.add(name);
            throw new IllegalStateException("cannot close");
          };
      parts.add(part);
    }

    parts.close();
    parts.close();

    assertThat(closed).containsExactly("reader", "store");
  }
}
