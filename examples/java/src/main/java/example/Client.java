package example;

import io.gameanalyzer.GameAnalyzerClient;
import io.gameanalyzer.GameAnalyzerException;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.Side;
import java.time.Duration;
import java.util.List;

/** Predicts a game, then streams its optimal play. */
public final class Client {
  private Client() {}

  static void replay(GameAnalyzerClient client, long[] nums) {
    Prediction result = client.withTimeout(Duration.ofMinutes(1)).predict(nums);
    System.out.println("Winner: player " + result.getWinnerValue()
        + " (score " + result.getPlayerOneScore() + " to " + result.getPlayerTwoScore() + ")");
    try (var trace = client.trace(nums)) {
      trace.forEach(Client::print);
    }
  }

  private static void print(Move move) {
    String side = move.getSide() == Side.SIDE_LEFT ? "left" : "right";
    System.out.println(move.getPly() + ". player " + move.getPlayerValue()
        + " takes " + move.getValue() + " from the " + side
        + " (score " + move.getPlayerOneScore() + " to " + move.getPlayerTwoScore() + ")");
  }

  static long parse(String word) {
    try {
      return Long.parseLong(word);
    } catch (NumberFormatException error) {
      throw new IllegalArgumentException("not a 64-bit integer: " + word, error);
    }
  }

  static int fail(GameAnalyzerException error) {
    String reason = error.reason().isEmpty() ? "RPC failed" : error.reason();
    System.err.println("error: " + reason + ": " + error.getMessage());
    return 1;
  }

  private static int run(List<String> args) {
    List<String> words =
        args.size() > 1 ? args.subList(1, args.size()) : List.of("1", "5", "233", "7");
    try (var client = Settings.connect(args.isEmpty() ? "localhost:50051" : args.get(0))) {
      replay(client, words.stream().mapToLong(Client::parse).toArray());
      return 0;
    } catch (GameAnalyzerException error) {
      return fail(error);
    }
  }

  /** Takes an optional address, and after it the numbers. */
  public static void main(String[] args) {
    try {
      System.exit(run(List.of(args)));
    } catch (IllegalArgumentException error) {
      System.err.printf("error: %s%narguments: [ADDRESS [NUMBER...]]%n", error.getMessage());
      System.exit(2);
    }
  }
}
