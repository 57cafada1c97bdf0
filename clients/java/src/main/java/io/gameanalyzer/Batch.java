package io.gameanalyzer;

import io.gameanalyzer.v1.BatchPredictRequest;
import io.gameanalyzer.v1.Game;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import java.util.ArrayList;
import java.util.List;

/** Calls BatchPredict for any number of games. */
final class Batch {
  private Batch() {}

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
        reply.getResultsList().forEach(result -> all.add(Result.of(result)));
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
}
