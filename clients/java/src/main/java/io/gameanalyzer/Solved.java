package io.gameanalyzer;

import io.gameanalyzer.v1.Player;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.Solution;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * How a game ends, and its optimal line as runs of moves from one side.
 *
 * @param solution the winner and the scores
 * @param firstSide the side of the first run, and unspecified if there is none; they then alternate
 * @param runLengths each is at least 1
 */
public record Solved(Solution solution, Side firstSide, long[] runLengths) {
  /**
   * A move of a solved game.
   *
   * @param ply 1 for the first move
   * @param player who moved
   * @param side the end that the number was taken from
   * @param index where that number stood in the array, from 0
   */
  public record Move(long ply, Player player, Side side, long index) {}

  /** The optimal line, made as it is asked for. */
  public Iterable<Move> moves() {
    return () -> new Iterator<>() {
      private long ply;
      private long takenFromLeft;
      private int run = -1;
      private long endOfRun;

      @Override
      public boolean hasNext() {
        return ply < endOfRun || run + 1 < runLengths.length;
      }

      @Override
      public Move next() {
        if (!hasNext()) {
          throw new NoSuchElementException("the game is over");
        }
        if (ply == endOfRun) {
          endOfRun += runLengths[++run];
        }
        Player player = ply++ % 2 == 0 ? Player.PLAYER_ONE : Player.PLAYER_TWO;
        if ((run % 2 == 0) == (firstSide == Side.SIDE_LEFT)) {
          return new Move(ply, player, Side.SIDE_LEFT, takenFromLeft++);
        }
        long takenFromRight = ply - takenFromLeft;
        return new Move(ply, player, Side.SIDE_RIGHT, solution.getNumberCount() - takenFromRight);
      }
    };
  }
}
