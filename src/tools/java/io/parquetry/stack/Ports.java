package io.parquetry.stack;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback interface, the only one that a server here binds. */
public final class Ports {
  public static final String HOST = "127.0.0.1";

  private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

  private Ports() {}

  /**
   * A port that is free now, and that no earlier call has returned. It lies below the range that
   * the system gives to outgoing connections, so none takes it while a server starts or restarts.
   */
  public static int free() {
    return ThreadLocalRandom.current()
        .ints(1000, 20_000, 32_768)
        .filter(GIVEN::add)
        .filter(Ports::canBind)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No port can be bound on " + HOST));
  }

  private static boolean canBind(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  public static boolean isOpen(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1000);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
