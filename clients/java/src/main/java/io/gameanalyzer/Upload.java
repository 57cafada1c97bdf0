package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.SolveRequest;
import io.gameanalyzer.v1.SolveResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Uploads a game of any length through Solve, and takes no answer that is for a part of it. */
final class Upload {
  /** Even of the longest decimals, so many stay under 1 MiB. */
  private static final int NUMBERS_IN_A_MESSAGE = 10_000;

  private final Attempts attempts;
  private final Iterable<? extends Number> nums;

  /** What the numbers threw, which may be another call's GameAnalyzerException. */
  private RuntimeException failure;

  Upload(Attempts attempts, Iterable<? extends Number> nums) {
    this.attempts = attempts;
    this.nums = nums;
  }

  Solved solve() {
    Supplier<Solved> attempt = this::attempt;
    try {
      return nums instanceof Collection ? attempts.repeat(0, attempt) : attempts.once(attempt);
    } catch (GameAnalyzerException error) {
      throw failure == null ? error : failure;
    } finally {
      // Unless the upload is complete, this cancels it. To end it would ask for an answer.
      attempts.stop();
    }
  }

  private Solved attempt() {
    Iterator<? extends Number> rest = nums.iterator();
    var exchange = attempts.begin(GameAnalyzerGrpc.getSolveMethod());
    long count = 0;
    for (List<Number> part = take(rest); !part.isEmpty(); part = take(rest)) {
      count += part.size();
      if (!exchange.send(encode(part))) {
        return collect(exchange, count);
      }
    }
    exchange.endRequests();
    return collect(exchange, count);
  }

  private List<Number> take(Iterator<? extends Number> rest) {
    var part = new ArrayList<Number>();
    try {
      while (part.size() < NUMBERS_IN_A_MESSAGE && rest.hasNext()) {
        part.add(rest.next());
      }
    } catch (RuntimeException error) {
      failure = error;
      attempts.close();
      throw error;
    }
    return part;
  }

  private static SolveRequest encode(List<Number> part) {
    var request = SolveRequest.newBuilder();
    if (part.stream().allMatch(it -> it instanceof Long || it instanceof Integer)) {
      part.forEach(it -> request.addNums(it.longValue()));
    } else {
      // The server names what is no decimal, such as NaN or null.
      part.forEach(it -> request.addDecimalNums(String.valueOf(it)));
    }
    return request.build();
  }

  private static Solved collect(Exchange<SolveRequest, SolveResponse> exchange, long count) {
    SolveResponse first = exchange.receive();
    // Some HTTP/2 stacks end an upload before they reset it, and the server solves what it has.
    if (!first.hasSolution() || first.getSolution().getNumberCount() != count) {
      throw GameAnalyzerException.unavailable("the server solved only a part of the upload");
    }
    var runs = LongStream.builder();
    for (SolveResponse response = first; ; response = exchange.receive()) {
      response.getRunLengthsList().forEach(runs::add);
      if (response.getRemainingMoveCount() == 0) {
        exchange.awaitStatus();
        return new Solved(first.getSolution(), first.getFirstSide(), runs.build().toArray());
      }
    }
  }
}
