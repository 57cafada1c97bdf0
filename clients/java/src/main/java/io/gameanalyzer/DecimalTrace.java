package io.gameanalyzer;

import io.gameanalyzer.v1.DecimalMove;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Solution;
import io.gameanalyzer.v1.TraceDecimalRequest;

/** Optimal play, in exact decimals. See {@link ResumingIterable} for how it is read. */
public final class DecimalTrace extends Replay<Solution, DecimalMove> {
  DecimalTrace(Attempts attempts, TraceDecimalRequest request) {
    super(attempts, GameAnalyzerGrpc.getTraceDecimalMethod(), request, request.getNumsCount());
  }

  /** How the game ends, from the position after the played moves. */
  public Solution solution() {
    return head();
  }
}
