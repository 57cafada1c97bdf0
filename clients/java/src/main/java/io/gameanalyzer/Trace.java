package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.TraceRequest;

/** Optimal play. See {@link ResumingIterable} for how it is read. */
public final class Trace extends Replay<Prediction, Move> {
  Trace(Attempts attempts, TraceRequest request) {
    super(
        attempts,
        GameAnalyzerGrpc.getTraceMethod(),
        request.getResumeAfterPly(),
        ply -> request.toBuilder().setBatchSize(MOVES_IN_A_RESPONSE).setResumeAfterPly(ply).build(),
        it -> new Batch<>(
            it.hasPrediction() ? it.getPrediction() : null,
            it.getMovesList(),
            it.getRemainingMoveCount()),
        Move::getPly);
  }

  /** For the position after the played moves. */
  public Prediction prediction() {
    return head();
  }
}
