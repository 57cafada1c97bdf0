package io.gameanalyzer;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.ReviewRequest;
import io.gameanalyzer.v1.ReviewSummary;
import io.gameanalyzer.v1.ReviewedMove;

/** The graded moves of a played game. See {@link ResumingIterable} for how it is read. */
public final class Review extends Replay<ReviewSummary, ReviewedMove> {
  Review(Attempts attempts, ReviewRequest request) {
    super(attempts, GameAnalyzerGrpc.getReviewMethod(), request, request.getPlayedCount());
  }

  /** Covers every played move. */
  public ReviewSummary summary() {
    return head();
  }
}
