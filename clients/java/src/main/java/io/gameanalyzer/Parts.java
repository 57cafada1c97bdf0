package io.gameanalyzer;

import io.gameanalyzer.v1.Game;
import java.util.List;

/** Divides games among requests that fit a server's limits. */
final class Parts {
  private static final int MAX_GAMES = 10_000;

  final List<Game> games;

  // The games of the latest request, and their size.
  int first;
  int end;
  private long size;

  /** The numbers, moves and games in a part, until a server refuses so many. */
  private long maxSize = 2_000_000;

  Parts(List<Game> games) {
    this.games = List.copyOf(games);
  }

  static boolean isTooLarge(GameAnalyzerException error) {
    return error.reason().equals("REQUEST_TOO_LARGE");
  }

  /** As many games as fit a request, and the first in any case. */
  List<Game> from(int start) {
    first = start;
    size = 0;
    for (end = first; end < games.size() && end - first < MAX_GAMES; end++) {
      long more = size + 1 + games.get(end).getNumsCount() + games.get(end).getPlayedCount();
      if (more > maxSize && end > first) {
        break;
      }
      size = more;
    }
    return games.subList(first, end);
  }

  /** Makes later parts half as large as the latest, unless that was one game. */
  boolean halve() {
    if (end - first > 1) {
      maxSize = size / 2;
    }
    return end - first > 1;
  }
}
