package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.TraceRequest;

/** Optimal play. See {@link ResumingIterable} for how it is read. */
public final class Trace extends Replay<Prediction, Move> {
  Trace(Attempts attempts, TraceRequest request) {
    super(attempts, GameAnalyzerGrpc.getTraceMethod(), request, request.getNumsCount());
  }

  /** For the position after the played moves. */
  public Prediction prediction() {
    return head();
  }
}
