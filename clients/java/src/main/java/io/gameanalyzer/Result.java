package io.gameanalyzer;

import io.gameanalyzer.v1.BatchResult;
import io.gameanalyzer.v1.Failure;
import io.gameanalyzer.v1.Prediction;
import io.grpc.Status;
import java.util.Optional;

/** What a batch says of one game. */
public final class Result {
  private final Prediction prediction;
  private final GameAnalyzerException error;

  Result(Prediction prediction, GameAnalyzerException error) {
    this.prediction = prediction;
    this.error = error;
  }

  /** Throws the game's error, if it has one. */
  public Prediction prediction() {
    if (error != null) {
      throw error;
    }
    return prediction;
  }

  /** Why the game cannot be played. */
  public Optional<GameAnalyzerException> error() {
    return Optional.ofNullable(error);
  }

  static Result of(BatchResult result) {
    if (result.hasPrediction()) {
      return new Result(result.getPrediction(), null);
    }
    if (!result.hasFailure()) {
      return new Result(null, GameAnalyzerException.malformed("a result is empty"));
    }
    Failure it = result.getFailure();
    Status.Code code = Status.fromCodeValue(it.getCode()).getCode();
    return new Result(null, new GameAnalyzerException(code, it.getReason(), it.getMessage(), null));
  }
}
