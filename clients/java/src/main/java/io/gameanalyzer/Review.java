package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.ReviewRequest;
import io.gameanalyzer.v1.ReviewSummary;
import io.gameanalyzer.v1.ReviewedMove;

/** The graded moves of a played game. See {@link ResumingIterable} for how it is read. */
public final class Review extends Replay<ReviewSummary, ReviewedMove> {
  Review(Attempts attempts, ReviewRequest request) {
    super(
        attempts,
        GameAnalyzerGrpc.getReviewMethod(),
        request.getResumeAfterPly(),
        ply -> request.toBuilder().setBatchSize(MOVES_IN_A_RESPONSE).setResumeAfterPly(ply).build(),
        it -> new Batch<>(
            it.hasSummary() ? it.getSummary() : null,
            it.getMovesList(),
            it.getRemainingMoveCount()),
        move -> move.getPlayedMove().getPly());
  }

  /** Covers every played move. */
  public ReviewSummary summary() {
    return head();
  }
}
