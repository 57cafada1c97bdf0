package io.gameanalyzer;

import io.gameanalyzer.v1.Game;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Divides games among requests that fit a server's limits. */
final class Parts {
  private static final int MAX_GAMES = 10_000;
  private static final Pattern ABOUT_A_GAME = Pattern.compile("(?s)games\\[(\\d{1,5})\\]: (.*)");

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

  /** Makes an error about a game of the latest request name its index among all games. */
  GameAnalyzerException locate(GameAnalyzerException error) {
    Matcher named = ABOUT_A_GAME.matcher(error.getMessage());
    if (named.matches()) {
      return inGame(Integer.parseInt(named.group(1)), error, named.group(2));
    }
    return isTooLarge(error) && end - first == 1 ? inGame(0, error, error.getMessage()) : error;
  }

  private GameAnalyzerException inGame(int index, GameAnalyzerException error, String cause) {
    String message = "games[" + (first + index) + "]: " + cause;
    return new GameAnalyzerException(error.code(), error.reason(), message, error.getCause());
  }
}
