package io.gameanalyzer;

import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.MethodDescriptor;
import io.grpc.Status.Code;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The attempts at one call. Only {@link #stop} and {@link #close} are for other threads. */
final class Attempts {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(4);

  private final Connection connection;
  private final Context caller = Context.current();
  private final Deadline deadline;
  private String method;
  private volatile Context.CancellableContext current;
  private volatile boolean isClosed;

  // Where the call stood at its latest failure, and since when. Times are in nanoseconds.
  private long stuckAt = Long.MIN_VALUE;
  private long stuckSince;
  private long nextPause;

  /** Takes null for no timeout. */
  Attempts(Connection connection, Duration timeout) {
    this.connection = connection;
    Deadline own = timeout == null ? null : Deadline.after(nanos(timeout), TimeUnit.NANOSECONDS);
    Deadline outer = caller.getDeadline();
    deadline = own == null ? outer : outer == null ? own : own.minimum(outer);
  }

  /** Starts a new attempt's call. */
  <Q, R> Exchange<Q, R> begin(MethodDescriptor<Q, R> rpc) {
    method = rpc.getBareMethodName();
    connection.forgetFailure();
    Context context = watch();
    Context previous = context.attach();
    try {
      var call = connection.channel.newCall(rpc, CallOptions.DEFAULT.withDeadline(deadline));
      return Exchange.start(call, () -> connection.hasBeenAnswered = true);
    } finally {
      context.detach(previous);
    }
  }

  /** Cancels the attempt or the pause that is under way. */
  void stop() {
    connection.active.remove(this);
    Context.CancellableContext context = current;
    if (context != null) {
      context.cancel(null);
    }
  }

  /** Does so, and allows no more. */
  void close() {
    isClosed = true;
    stop();
  }

  /** Runs one attempt. */
  <T> T once(Supplier<T> attempt) {
    try {
      check();
      return attempt.get();
    } catch (GameAnalyzerException error) {
      stop();
      check();
      if (error.code() == Code.DEADLINE_EXCEEDED && deadline != null) {
        throw timedOut();
      }
      if (!error.reason().isEmpty()) {
        connection.hasBeenAnswered = true;
      }
      throw error;
    }
  }

  /** Runs attempts until one succeeds. The position counts what has arrived before them. */
  <T> T repeat(long position, Supplier<T> attempt) {
    while (true) {
      try {
        return once(attempt);
      } catch (GameAnalyzerException error) {
        pauseAfter(error, position);
      }
    }
  }

  <Q, R> R unary(long position, MethodDescriptor<Q, R> rpc, Q request) {
    try {
      return repeat(position, () -> {
        Exchange<Q, R> exchange = begin(rpc).sendOnly(request);
        R response = exchange.receive();
        exchange.awaitStatus();
        return response;
      });
    } finally {
      stop();
    }
  }

  /** Throws if the caller has ended the call. */
  private void check() {
    if (connection.isClosed || isClosed) {
      String what = connection.isClosed ? "client" : "stream";
      throw GameAnalyzerException.cancelled("the " + what + " is closed", null);
    }
    if (deadline != null && deadline.isExpired()) {
      throw timedOut();
    }
    if (caller.isCancelled()) {
      throw GameAnalyzerException.cancelled("the context is cancelled", caller.cancellationCause());
    }
    if (Thread.currentThread().isInterrupted()) {
      throw GameAnalyzerException.interrupted(null);
    }
  }

  /** Waits for the next attempt, or throws the error if there is to be none. */
  private void pauseAfter(GameAnalyzerException error, long position) {
    long now = System.nanoTime();
    if (position != stuckAt) {
      stuckAt = position;
      stuckSince = now;
      nextPause = FIRST_PAUSE;
    }
    long left = nanos(connection.retryFor) - (now - stuckSince);
    long asked = Math.max(0, nanos(error.retryDelay()));
    if (!error.isTransient() || !connection.hasBeenAnswered || asked >= left) {
      stuckAt = Long.MIN_VALUE;
      throw error;
    }
    long least = Math.max(nextPause, asked);
    long delay = least + Math.min(ThreadLocalRandom.current().nextLong(least / 2), left - least);
    nextPause = Math.min(2 * nextPause, LONGEST_PAUSE);

    long untilDeadline =
        deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(TimeUnit.NANOSECONDS);
    if (delay < untilDeadline) {
      connection.onRetry.accept(new Retry(method, error, Duration.ofNanos(delay), position));
    }
    var stopped = new CountDownLatch(1);
    watch().addListener(context -> stopped.countDown(), Runnable::run);
    try {
      stopped.await(Math.min(delay, untilDeadline), TimeUnit.NANOSECONDS);
    } catch (InterruptedException cause) {
      stop();
      throw GameAnalyzerException.interrupted(cause);
    }
  }

  /** A context that {@link #stop} cancels, as do the caller's context and the client's closing. */
  private Context watch() {
    stop();
    current = caller.withCancellation();
    connection.active.add(this);
    // Another thread may have closed either before this context was there to cancel.
    if (connection.isClosed || isClosed) {
      stop();
    }
    return current;
  }

  /** Unlike {@link Duration#toNanos}, it does not overflow. */
  private static long nanos(Duration duration) {
    return TimeUnit.NANOSECONDS.convert(duration);
  }

  private static GameAnalyzerException timedOut() {
    return new GameAnalyzerException(
        Code.DEADLINE_EXCEEDED, "DEADLINE_EXCEEDED", "the call's timeout passed", null);
  }
}
