package io.gameanalyzer;

import io.grpc.MethodDescriptor;
import java.util.function.Supplier;

/** Reads a stream, and starts a new one wherever that breaks. */
final class Responses<R> {
  private final Attempts attempts;
  private final Supplier<Exchange<?, R>> start;
  private Exchange<?, R> open;

  /** The request asks for what is still missing. */
  <Q> Responses(Attempts attempts, MethodDescriptor<Q, R> rpc, Supplier<Q> request) {
    this.attempts = attempts;
    start = () -> attempts.begin(rpc).sendOnly(request.get());
  }

  /** The position counts what has arrived before this response. */
  R next(long position) {
    return attempts.repeat(position, () -> {
      Exchange<?, R> exchange = open == null ? start.get() : open;
      open = null;
      R response = exchange.receive();
      open = exchange;
      return response;
    });
  }

  /** Follows a last response. A later {@link #next} makes a new call. */
  void finish() {
    try {
      open.awaitStatus();
    } finally {
      open = null;
      attempts.stop();
    }
  }

  void close() {
    attempts.close();
  }
}
