package io.gameanalyzer;

import io.gameanalyzer.v1.Content;
import io.gameanalyzer.v1.ExportRequest;
import io.gameanalyzer.v1.ExportResponse;
import io.gameanalyzer.v1.Game;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import java.util.List;

/** One table, in parts. See {@link ResumingIterable} for how it is read. */
public final class Export extends ResumingIterable<Export.Part> {
  /**
   * The next rows of the table.
   *
   * @param arrowStream a complete Arrow IPC stream, whose column "game" counts over all games
   * @param rowCount how many rows that holds
   */
  public record Part(byte[] arrowStream, int rowCount) {}

  private final Parts parts;
  private final Responses<ExportResponse> responses;

  // A new request starts at this game, and skips those of its rows that have arrived.
  private int game;
  private long rowsOfGame;
  private long rows;
  private boolean isDone;

  Export(Attempts attempts, List<Game> games, Content content) {
    parts = new Parts(games);
    responses = new Responses<>(attempts, GameAnalyzerGrpc.getExportMethod(), () ->
        ExportRequest.newBuilder()
            .addAllGames(parts.from(game))
            .setContent(content)
            .setSkipRows(rowsOfGame)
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
      throw parts.locate(error);
    }
    boolean isLast = response.getRemainingRowCount() == 0;
    if (isLast) {
      responses.finish();
    }
    final long before = rows;
    byte[] stream = response.getArrowStream().toByteArray();
    new GameColumn(stream).renumber(parts.first, next -> {
      rowsOfGame = next == game ? rowsOfGame + 1 : 1;
      game = next;
      rows++;
    });
    if (isLast) {
      game = parts.end;
      rowsOfGame = 0;
      isDone = game == parts.games.size();
    }
    return List.of(new Part(stream, (int) (rows - before)));
  }

  @Override
  public void close() {
    responses.close();
  }
}
