package io.gameanalyzer;

import io.gameanalyzer.Replicas.Connection;
import io.gameanalyzer.Replicas.Replica;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The attempts at one call. Only {@link #stop} and {@link #close} are for other threads. */
final class Attempts {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(4);

  // Between two looks at replicas that are connecting.
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(50);

  private final Shared shared;
  private final Context caller = Context.current();
  private final Deadline deadline;
  private final CallHeaders headers;
  private final List<Replica> failed = new ArrayList<>();
  private String method;

  /** The latest attempt's, if it had one. */
  private Connection connection;

  /** What the caller gets as it is, such as the failure of its own function. */
  private GameAnalyzerException fatal;

  private volatile Context.CancellableContext current;
  private volatile boolean isClosed;

  // Where the call stood at its latest failure, and since when. Times are in nanoseconds.
  private long stuckAt = Long.MIN_VALUE;
  private long stuckSince;
  private long nextPause;

  /** Takes null for no timeout. */
  Attempts(Shared shared, Duration timeout, Map<String, String> ownHeaders) {
    this.shared = shared;
    headers = new CallHeaders(shared, ownHeaders);
    Deadline own = timeout == null ? null : Deadline.after(nanos(timeout), TimeUnit.NANOSECONDS);
    Deadline outer = caller.getDeadline();
    deadline = own == null ? outer : outer == null ? own : own.minimum(outer);
  }

  /** Starts a new attempt's call. */
  <Q, R> Exchange<Q, R> begin(MethodDescriptor<Q, R> rpc) {
    method = rpc.getBareMethodName();
    connection = null;
    Metadata metadata;
    try {
      metadata = headers.next();
    } catch (GameAnalyzerException error) {
      fatal = error;
      throw error;
    }
    Connection chosen = shared.replicas.given == null ? connect() : null;
    Context context = watch();
    Channel channel = shared.replicas.given;
    if (chosen != null) {
      context.addListener(ended -> chosen.calls.decrementAndGet(), Runnable::run);
      connection = chosen;
      channel = chosen.channel;
      String path = chosen.replica.endpoint.prefix + "/" + rpc.getFullMethodName();
      rpc = rpc.toBuilder().setFullMethodName(path.substring(1)).build();
    }
    Context previous = context.attach();
    try {
      var call = channel.newCall(rpc, CallOptions.DEFAULT.withDeadline(deadline));
      return Exchange.start(call, metadata, () -> shared.hasBeenAnswered = true);
    } finally {
      context.detach(previous);
    }
  }

  private Connection connect() {
    long began = System.nanoTime();
    for (long waited = 0; waited < Endpoint.TIMEOUT_NANOS; waited = System.nanoTime() - began) {
      Connection chosen = shared.replicas.choose(failed, began);
      if (chosen != null) {
        return chosen;
      }
      sleep(Math.min(SHORTEST_WAIT + waited / 2, LONGEST_WAIT));
      check();
    }
    failed.addAll(shared.replicas.all);
    throw GameAnalyzerException.unavailable(
        "no address answered within " + Endpoint.TIMEOUT_SECONDS + " s");
  }

  /** Cancels the attempt or the pause that is under way. */
  void stop() {
    shared.active.remove(this);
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
      T result = attempt.get();
      failed.clear();
      return result;
    } catch (GameAnalyzerException error) {
      stop();
      check();
      if (error == fatal) {
        throw error;
      }
      if (error.code() == Code.DEADLINE_EXCEEDED && deadline != null) {
        throw timedOut();
      }
      if (!error.reason().isEmpty()) {
        shared.hasBeenAnswered = true;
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
        if (error == fatal) {
          throw error;
        }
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
    if (shared.isClosed || isClosed) {
      String what = shared.isClosed ? "client" : "stream";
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
      headers.allowRenewal();
    }
    if (headers.renewAfter(error)) {
      return;
    }
    long left = nanos(shared.retryFor) - (now - stuckSince);
    boolean mayRetry = error.isTransient() && left > 0;
    if (mayRetry && connection != null) {
      shared.replicas.noteFailure(failed, connection);
    }
    long delay = 0;
    if (!mayRetry || !shared.replicas.hasAnother(failed, shared.hasBeenAnswered)) {
      failed.clear();
      long asked = Math.max(0, nanos(error.retryDelay()));
      if (!mayRetry || !shared.hasBeenAnswered || asked >= left) {
        stuckAt = Long.MIN_VALUE;
        throw error;
      }
      long least = Math.max(nextPause, asked);
      delay = least + Math.min(ThreadLocalRandom.current().nextLong(least / 2), left - least);
      nextPause = Math.min(2 * nextPause, LONGEST_PAUSE);
      headers.allowRenewal();
    }

    long untilDeadline =
        deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(TimeUnit.NANOSECONDS);
    if (delay < untilDeadline) {
      shared.onRetry.accept(new Retry(method, error, Duration.ofNanos(delay), position));
    }
    sleep(Math.min(delay, untilDeadline));
  }

  /** Ends early if the call is stopped. */
  private void sleep(long nanos) {
    var stopped = new CountDownLatch(1);
    watch().addListener(context -> stopped.countDown(), Runnable::run);
    try {
      stopped.await(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException cause) {
      stop();
      throw GameAnalyzerException.interrupted(cause);
    }
  }

  /** A context that {@link #stop} cancels, as do the caller's context and the client's closing. */
  private Context watch() {
    stop();
    current = caller.withCancellation();
    shared.active.add(this);
    // Another thread may have closed either before this context was there to cancel.
    if (shared.isClosed || isClosed) {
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
