package io.gameanalyzer;

import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A client's connections, and which of them takes the next attempt. A list that is called {@code
 * failed} has a replica for each attempt of a call, since its latest pause or progress.
 */
final class Replicas {
  /** A server takes 128 at once, and HAProxy 100. One more would wait for another to end. */
  private static final int CALLS_ON_A_CONNECTION = 100;

  /** While other replicas answer, one that has failed is tried again after this. */
  private static final long RECONNECT_AFTER = TimeUnit.SECONDS.toNanos(1);

  final List<Replica> all;

  /** The caller's own channel instead of those, or null. */
  final Channel given;

  private int turn;
  private boolean isClosed;

  /** One address. If that is a name with several, gRPC takes turns over those. */
  static final class Replica {
    final Endpoint endpoint;
    private final List<Connection> connections = new ArrayList<>();

    /** How many servers it stood for, at its latest failure. */
    private volatile long size = 1;

    private Replica(Endpoint endpoint) {
      this.endpoint = endpoint;
    }
  }

  static final class Connection {
    final Replica replica;
    final ManagedChannel channel;
    final AtomicInteger calls = new AtomicInteger();
    private long openedAt = System.nanoTime();

    private Connection(Replica replica) {
      this.replica = replica;
      channel = replica.endpoint.open();
    }

    /** Asking makes an idle channel connect. */
    private boolean is(ConnectivityState state) {
      return channel.getState(true) == state;
    }
  }

  Replicas(List<Endpoint> endpoints, Channel given) {
    all = endpoints.stream().map(Replica::new).toList();
    this.given = given;
  }

  /**
   * Gives null while all that may yet answer are connecting, and otherwise counts one more call.
   * The wait began at {@code since}.
   */
  synchronized Connection choose(List<Replica> failed, long since) {
    List<Replica> untried = left(failed);
    List<Replica> left = untried.isEmpty() ? all : untried;
    List<Connection> found = ready(left);
    if (found.isEmpty()) {
      found = connections(left, since).toList();
      if (!found.stream().allMatch(it -> it.is(ConnectivityState.TRANSIENT_FAILURE))) {
        return null;
      }
      // The attempt will fail at once, and tell why.
      failed.addAll(left);
    }
    Connection chosen = found.get(Math.floorMod(++turn, found.size()));
    chosen.calls.incrementAndGet();
    return chosen;
  }

  /** Counts an attempt against its replica, and finds how many servers that stands for. */
  void noteFailure(List<Replica> failed, Connection connection) {
    Replica replica = connection.replica;
    failed.add(replica);
    boolean mayHaveMore = replica.endpoint.name != null && connection.is(ConnectivityState.READY);
    replica.size = mayHaveMore ? countServers(replica.endpoint.name) : 1;
  }

  synchronized boolean hasAnother(List<Replica> failed, boolean mustBeReady) {
    return !(mustBeReady ? ready(left(failed)) : left(failed)).isEmpty();
  }

  synchronized void close() {
    isClosed = true;
    all.forEach(replica -> replica.connections.forEach(it -> it.channel.shutdownNow()));
  }

  /** One server may have an address of each family. */
  private static long countServers(String name) {
    try {
      return Collections.max(Stream.of(InetAddress.getAllByName(name))
          .collect(Collectors.groupingBy(InetAddress::getClass, Collectors.counting()))
          .values());
    } catch (UnknownHostException error) {
      return 1;
    }
  }

  private List<Replica> left(List<Replica> failed) {
    return all.stream().filter(it -> Collections.frequency(failed, it) < it.size).toList();
  }

  private List<Connection> ready(List<Replica> replicas) {
    return connections(replicas, System.nanoTime() - RECONNECT_AFTER)
        .filter(it -> it.is(ConnectivityState.READY))
        .toList();
  }

  /** One with room for each replica. Any that was opened before {@code stale} may connect anew. */
  private Stream<Connection> connections(List<Replica> replicas, long stale) {
    if (isClosed) {
      throw GameAnalyzerException.cancelled("the client is closed", null);
    }
    return replicas.stream().map(replica -> {
      for (Connection it : replica.connections) {
        boolean hasFailed = it.openedAt - stale < 0 && it.is(ConnectivityState.TRANSIENT_FAILURE);
        boolean isSilent = System.nanoTime() - it.openedAt > Endpoint.TIMEOUT_NANOS
            && it.is(ConnectivityState.CONNECTING);
        // gRPC would back off for up to two minutes, and wait for a silent peer for good.
        if (hasFailed || isSilent) {
          it.channel.enterIdle();
          it.openedAt = System.nanoTime();
        }
        if (it.calls.get() < CALLS_ON_A_CONNECTION) {
          return it;
        }
      }
      var opened = new Connection(replica);
      replica.connections.add(opened);
      return opened;
    });
  }
}
