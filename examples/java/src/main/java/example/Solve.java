package example;

import io.gameanalyzer.GameAnalyzerException;
import io.gameanalyzer.Solved;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.Solution;
import java.io.IOException;
import java.util.List;
import java.util.Scanner;

/** Solves the integers on standard input, and prints the result and the first moves. */
public final class Solve {
  private static final int SHOWN_MOVES = 10;

  private Solve() {}

  private static void show(Solved solved, long[] nums) {
    Solution result = solved.solution();
    System.out.println("Winner: player " + result.getWinnerValue()
        + " (score " + result.getPlayerOneScore() + " to " + result.getPlayerTwoScore() + ")");
    for (Solved.Move move : solved.moves()) {
      if (move.ply() > SHOWN_MOVES) {
        System.out.println("and " + (nums.length - SHOWN_MOVES) + " more");
        break;
      }
      System.out.println(move.ply() + ". player " + move.player().getNumber()
          + " takes " + nums[(int) move.index()]
          + " from the " + (move.side() == Side.SIDE_LEFT ? "left" : "right"));
    }
  }

  private static int run(List<String> args) throws IOException {
    if (args.size() > 1) {
      throw new IllegalArgumentException("the numbers go on standard input");
    }
    try (var client = Settings.connect(args.isEmpty() ? "localhost:50051" : args.get(0));
        var input = new Scanner(System.in)) {
      long[] nums = input.tokens().mapToLong(Client::parse).toArray();
      if (input.ioException() != null) {
        throw input.ioException();
      }
      show(client.solve(nums), nums);
      return 0;
    } catch (GameAnalyzerException error) {
      return Client.fail(error);
    }
  }

  /** Takes an optional address. */
  public static void main(String[] args) {
    try {
      System.exit(run(List.of(args)));
    } catch (IllegalArgumentException | IOException error) {
      System.err.printf("error: %s%narguments: [ADDRESS] < NUMBERS%n", error.getMessage());
      System.exit(2);
    }
  }
}
