package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.Outcome;
import io.gameanalyzer.v1.TraceVariantRequest;

/** The play of a variant. See {@link ResumingIterable} for how it is read. */
public final class VariantTrace extends Replay<Outcome, Move> {
  VariantTrace(Attempts attempts, TraceVariantRequest request) {
    super(attempts, GameAnalyzerGrpc.getTraceVariantMethod(), request, request.getNumsCount());
  }

  /** How the variant ends. */
  public Outcome outcome() {
    return head();
  }
}
