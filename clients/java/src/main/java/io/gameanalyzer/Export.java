package io.gameanalyzer;

import io.gameanalyzer.v1.Content;
import io.gameanalyzer.v1.ExportRequest;
import io.gameanalyzer.v1.ExportResponse;
import io.gameanalyzer.v1.Game;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.grpc.Status.Code;
import java.util.List;

/** One table, in parts. See {@link ResumingIterable} for how it is read. */
public final class Export extends ResumingIterable<Export.Part> {
  /**
   * The next rows of the table.
   *
   * @param arrowStream an Arrow IPC stream of its own, whose column "game" counts over all games
   * @param rowCount how many rows that holds
   */
  public record Part(byte[] arrowStream, int rowCount) {}

  private final Parts parts;
  private final Content content;
  private final Responses<ExportResponse> responses;

  // A new request starts at this game, and skips those of its rows that have arrived.
  private int game;
  private long skipRows;
  private long rows;
  private boolean isDone;

  Export(Attempts attempts, List<Game> games, Content content) {
    parts = new Parts(games);
    this.content = content;
    responses = new Responses<>(attempts, GameAnalyzerGrpc.getExportMethod(), () ->
        ExportRequest.newBuilder()
            .addAllGames(parts.from(game))
            .setContent(content)
            .setSkipRows(skipRows)
            .setFirstGame(game)
            .build());
  }

  @Override
  boolean isDone() {
    return isDone;
  }

  @Override
  List<Part> receive() {
    ExportResponse response;
    try {
      response = responses.next(rows);
    } catch (GameAnalyzerException error) {
      if (Parts.isTooLarge(error) && parts.halve()) {
        return List.of();
      }
      throw Parts.isTooLarge(error) ? error.inGame(game) : error;
    }
    int rowCount = response.getRowCount();
    rows += rowCount;
    skipRows += rowCount;
    while (game < parts.end && skipRows >= rowsOf(parts.games.get(game))) {
      skipRows -= rowsOf(parts.games.get(game++));
    }
    if (response.getFirstGame() != parts.first || (rowCount == 0 && game < parts.end)) {
      close();
      String message = "the server does not number and count an export's rows; upgrade the server";
      throw new GameAnalyzerException(Code.UNIMPLEMENTED, "", message, null);
    }
    if (response.getRemainingRowCount() == 0) {
      responses.finish();
      game = parts.end;
      skipRows = 0;
      isDone = game == parts.games.size();
    }
    return List.of(new Part(response.getArrowStream().toByteArray(), rowCount));
  }

  private int rowsOf(Game it) {
    return switch (content) {
      case CONTENT_RESULT -> 1;
      case CONTENT_REVIEW -> it.getPlayedCount();
      default -> it.getNumsCount() - it.getPlayedCount();
    };
  }

  @Override
  public void close() {
    responses.close();
  }
}
