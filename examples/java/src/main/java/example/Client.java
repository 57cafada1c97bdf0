package example;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.GameAnalyzerGrpc.GameAnalyzerBlockingV2Stub;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.PredictRequest;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.TraceRequest;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Predicts a game, then streams its optimal play. */
public final class Client {
  private Client() {}

  /** Passes every move to the handler once, resuming when the stream breaks. */
  static void trace(GameAnalyzerBlockingV2Stub stub, List<Long> nums, Consumer<Move> handler)
      throws StatusException, InterruptedException {
    TraceRequest.Builder request = TraceRequest.newBuilder().addAllNums(nums).setBatchSize(1000);
    int retries = 0;
    while (true) {
      try {
        var call = stub.trace(request.build());
        while (call.hasNext()) {
          for (Move move : call.read().getMovesList()) {
            handler.accept(move);
            request.setResumeAfterPly(move.getPly());
            retries = 0;
          }
        }
        return;
      } catch (StatusException error) {
        if (retries == Connection.MAX_RETRIES || !Connection.resumable(error)) {
          throw error;
        }
        System.err.println("resuming after ply " + request.getResumeAfterPly());
        Connection.pause(error, retries++);
      }
    }
  }

  static void replay(GameAnalyzerBlockingV2Stub stub, List<Long> nums)
      throws StatusException, InterruptedException {
    PredictRequest request = PredictRequest.newBuilder().addAllNums(nums).build();
    Prediction result =
        Connection.retrying(() -> stub.withDeadlineAfter(60, TimeUnit.SECONDS).predict(request))
            .getPrediction();
    System.out.println("Winner: player " + result.getWinnerValue()
        + " (score " + result.getPlayerOneScore() + " to " + result.getPlayerTwoScore() + ")");
    trace(stub, nums, Client::print);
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

  private static int run(List<String> args) throws IOException, InterruptedException {
    List<String> words =
        args.size() > 1 ? args.subList(1, args.size()) : List.of("1", "5", "233", "7");
    ManagedChannel channel = Connection.open(args.isEmpty() ? "localhost:50051" : args.get(0));
    try {
      replay(GameAnalyzerGrpc.newBlockingV2Stub(channel),
          words.stream().map(Client::parse).toList());
      return 0;
    } catch (StatusException error) {
      System.err.println("error: " + Connection.describe(error));
      return 1;
    } finally {
      channel.shutdownNow();
    }
  }

  /** Takes an optional address, and after it the numbers. */
  public static void main(String[] args) throws InterruptedException {
    try {
      System.exit(run(List.of(args)));
    } catch (IllegalArgumentException | IOException error) {
      System.err.printf("error: %s%narguments: [ADDRESS [NUMBER...]]%n", error.getMessage());
      System.exit(2);
    }
  }
}
