package io.gameanalyzer;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** One gRPC call, for a thread that blocks. gRPC's blocking stubs would hide its headers. */
final class Exchange<Q, R> extends ClientCall.Listener<R> {
  /** So that one response is decoded while another is read. */
  private static final int RESPONSES_AHEAD = 2;

  private final ClientCall<Q, R> call;
  private final Runnable onAnswer;
  private final Queue<R> responses = new ArrayDeque<>();
  private Status status;
  private Metadata trailers;

  private Exchange(ClientCall<Q, R> call, Runnable onAnswer) {
    this.call = call;
    this.onAnswer = onAnswer;
  }

  static <Q, R> Exchange<Q, R> start(ClientCall<Q, R> call, Metadata headers, Runnable onAnswer) {
    var exchange = new Exchange<>(call, onAnswer);
    call.start(exchange, headers);
    call.request(RESPONSES_AHEAD);
    return exchange;
  }

  /** Sends a call's one request. */
  Exchange<Q, R> sendOnly(Q request) {
    call.sendMessage(request);
    endRequests();
    return this;
  }

  /** Sends once there is room. False if the call has ended, and {@link #receive} tells why. */
  boolean send(Q request) {
    synchronized (this) {
      await(call::isReady);
      if (status != null) {
        return false;
      }
    }
    call.sendMessage(request);
    return true;
  }

  void endRequests() {
    call.halfClose();
  }

  /** For a call that still owes a response. */
  R receive() {
    R response;
    synchronized (this) {
      await(() -> !responses.isEmpty());
      response = responses.poll();
      if (response == null) {
        throw status.isOk()
            ? GameAnalyzerException.unavailable("the reply ended before its last message")
            : GameAnalyzerException.of(status, trailers);
      }
    }
    call.request(1);
    return response;
  }

  /** Follows a last response, so that the server does not count the call as cancelled. */
  synchronized void awaitStatus() {
    await(() -> !responses.isEmpty());
  }

  /** Waits for this, or for the call's end. */
  private void await(BooleanSupplier condition) {
    try {
      while (status == null && !condition.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException cause) {
      throw GameAnalyzerException.interrupted(cause);
    }
  }

  @Override
  public void onHeaders(Metadata headers) {
    onAnswer.run();
  }

  @Override
  public synchronized void onMessage(R response) {
    responses.add(response);
    notifyAll();
  }

  @Override
  public synchronized void onReady() {
    notifyAll();
  }

  @Override
  public synchronized void onClose(Status status, Metadata trailers) {
    this.status = status;
    this.trailers = trailers;
    notifyAll();
  }
}
