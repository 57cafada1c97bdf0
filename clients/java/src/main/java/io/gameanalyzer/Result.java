package io.gameanalyzer;

import io.gameanalyzer.v1.BatchPredictRequest;
import io.gameanalyzer.v1.BatchResult;
import io.gameanalyzer.v1.Failure;
import io.gameanalyzer.v1.Game;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Prediction;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a batch says of one game. */
public final class Result {
  private final Prediction prediction;
  private final GameAnalyzerException error;

  private Result(Prediction prediction, GameAnalyzerException error) {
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

  static List<Result> predictAll(Attempts attempts, List<Game> games) {
    var parts = new Parts(games);
    var all = new ArrayList<Result>(parts.games.size());
    while (all.size() < parts.games.size()) {
      var request = BatchPredictRequest.newBuilder().addAllGames(parts.from(all.size())).build();
      try {
        var reply = attempts.unary(all.size(), GameAnalyzerGrpc.getBatchPredictMethod(), request);
        if (reply.getResultsCount() != request.getGamesCount()) {
          throw GameAnalyzerException.malformed("it has not one result for each game");
        }
        reply.getResultsList().forEach(result -> all.add(of(result)));
      } catch (GameAnalyzerException error) {
        if (!Parts.isTooLarge(error)) {
          throw error;
        }
        if (!parts.halve()) {
          all.add(new Result(null, error));
        }
      }
    }
    return all;
  }

  private static Result of(BatchResult result) {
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
