package io.gameanalyzer;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a client's calls share. */
final class Shared {
  final Replicas replicas;

  /** Null without a token. */
  final Supplier<String> token;

  final Supplier<Map<String, String>> headers;
  final boolean allowsToken;
  final Duration retryFor;
  final Consumer<Retry> onRetry;

  /** The calls that are in an attempt or a pause. */
  final Set<Attempts> active = ConcurrentHashMap.newKeySet();

  /** Until then, a failure more likely means a wrong address than a restart. */
  volatile boolean hasBeenAnswered;

  volatile boolean isClosed;

  Shared(
      Replicas replicas,
      Supplier<String> token,
      Supplier<Map<String, String>> headers,
      Duration retryFor,
      Consumer<Retry> onRetry) {
    this.replicas = replicas;
    this.token = token;
    this.headers = headers;
    this.retryFor = retryFor;
    this.onRetry = onRetry;
    allowsToken = replicas.all.stream().allMatch(it -> it.endpoint.allowsToken);
  }

  void close() {
    isClosed = true;
    active.forEach(Attempts::stop);
    replicas.close();
  }
}
