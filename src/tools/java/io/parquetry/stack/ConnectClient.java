package io.parquetry.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A worker's REST API. */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final int REBALANCING = 409;

  public record Response(int status, JsonNode body) {
    public boolean isSuccess() {
      return status / 100 == 2;
    }
  }

  private final String url;

  ConnectClient(String url) {
    this.url = url;
  }

  public String url() {
    return url;
  }

  /** Creates the connector or replaces its config, and returns once it and its tasks run. */
  public void create(String name, Map<String, String> config) {
    require("PUT", "/connectors/" + name + "/config", config);
    awaitState(name, "RUNNING");
  }

  public void delete(String name) {
    require("DELETE", "/connectors/" + name, null);
  }

  /** The messages of each key that the connector finds fault with. */
  public Map<String, List<String>> validate(Map<String, String> config) {
    Map<String, List<String>> mistakes = new TreeMap<>();
    String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
    for (JsonNode entry : require("PUT", path, config).path("configs")) {
      JsonNode value = entry.path("value");
      for (JsonNode error : value.path("errors")) {
        mistakes
            .computeIfAbsent(value.path("name").asText(), key -> new ArrayList<>())
            .add(error.asText());
      }
    }
    return mistakes;
  }

  public JsonNode status(String name) {
    return call("GET", "/connectors/" + name + "/status", null).body();
  }

  /** The stack trace of the connector or of one of its tasks, if any has failed. */
  public Optional<String> failure(String name) {
    return status(name).findValuesAsText("trace").stream().findFirst();
  }

  public String awaitFailure(String name) {
    Wait.until(name + " to fail", () -> failure(name).isPresent());
    return failure(name).orElseThrow();
  }

  /**
   * Waits until the connector and all its tasks are RUNNING, PAUSED or STOPPED. A failure does not
   * end the wait, since the status may still be that of the task before.
   */
  public void awaitState(String name, String state) {
    int least = state.equals("STOPPED") ? 1 : 2;
    try {
      Wait.until(
          "the state " + state + " of " + name,
          () -> {
            List<String> states = status(name).findValuesAsText("state");
            return states.size() >= least && states.stream().allMatch(state::equals);
          });
    } catch (IllegalStateException timedOut) {
      throw new IllegalStateException(timedOut.getMessage() + ": " + status(name), timedOut);
    }
  }

  /** Waits for something that the connector should do, and gives up at once if it fails. */
  public void await(String name, String what, BooleanSupplier condition) {
    Wait.until(
        what + " of " + name,
        () -> {
          if (condition.getAsBoolean()) {
            return true;
          }
          failure(name)
              .ifPresent(
                  trace -> {
                    throw new IllegalStateException(name + " failed: " + trace);
                  });
          return false;
        });
  }

  /** A request that must succeed. It is repeated while the cluster rebalances. */
  public JsonNode require(String method, String path, @Nullable Object body) {
    Response[] last = new Response[1];
    Wait.until(
        "the end of a rebalance",
        () -> {
          last[0] = call(method, path, body);
          return last[0].status() != REBALANCING;
        });
    if (!last[0].isSuccess()) {
      throw new IllegalStateException(
          method
              + " "
              + path
              + " gave "
              + last[0].status()
              + ": "
              + last[0].body().path("message").asText());
    }
    return last[0].body();
  }

  /** Any request. The body is sent as JSON. */
  public Response call(String method, String path, @Nullable Object body) {
    return Wait.on(
        () -> {
          HttpRequest request =
              HttpRequest.newBuilder(URI.create(url + path))
                  .timeout(Wait.PATIENCE)
                  .header("Content-Type", "application/json")
                  .method(
                      method,
                      body == null
                          ? BodyPublishers.noBody()
                          : BodyPublishers.ofString(JSON.writeValueAsString(body)))
                  .build();
          HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
          return new Response(response.statusCode(), JSON.readTree(response.body()));
        });
  }

  boolean isHealthy() {
    try {
      return call("GET", "/health", null).isSuccess();
    } catch (UncheckedIOException notListeningYet) {
      return false;
    }
  }
}
