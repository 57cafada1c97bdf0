package example;

import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.GameAnalyzerGrpc.GameAnalyzerBlockingV2Stub;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.Solution;
import io.gameanalyzer.v1.SolveRequest;
import io.gameanalyzer.v1.SolveResponse;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;

/** Uploads the integers on standard input in parts, and prints the result and the first moves. */
public final class Solve {
  // Under 1 MiB a message.
  private static final int PART_LENGTH = 100_000;
  private static final int SHOWN_MOVES = 10;

  private Solve() {}

  static List<SolveResponse> solve(GameAnalyzerBlockingV2Stub stub, long[] nums)
      throws StatusException, InterruptedException {
    var call = stub.solve();
    for (int start = 0; start < nums.length; start += PART_LENGTH) {
      SolveRequest.Builder part = SolveRequest.newBuilder();
      Arrays.stream(nums, start, Math.min(start + PART_LENGTH, nums.length)).forEach(part::addNums);
      call.write(part.build());
    }
    call.halfClose();
    List<SolveResponse> responses = new ArrayList<>();
    while (call.hasNext()) {
      responses.add(call.read());
    }
    return responses;
  }

  private static void show(List<SolveResponse> responses, long[] nums) {
    Solution result = responses.get(0).getSolution();
    System.out.println("Winner: player " + result.getWinnerValue()
        + " (score " + result.getPlayerOneScore() + " to " + result.getPlayerTwoScore() + ")");
    int ply = 0;
    int first = 0;
    int last = nums.length - 1;
    for (SolveResponse response : responses) {
      boolean left = response.getFirstSide() == Side.SIDE_LEFT;
      for (long length : response.getRunLengthsList()) {
        for (long taken = 0; taken < length && ply < SHOWN_MOVES; taken++, ply++) {
          System.out.println((ply + 1) + ". player " + (ply % 2 + 1)
              + " takes " + nums[left ? first++ : last--]
              + " from the " + (left ? "left" : "right"));
        }
        left = !left;
      }
    }
    if (nums.length > ply) {
      System.out.println("and " + (nums.length - ply) + " more");
    }
  }

  private static int run(List<String> args) throws IOException, InterruptedException {
    if (args.size() > 1) {
      throw new IllegalArgumentException("the numbers go on standard input");
    }
    ManagedChannel channel = Connection.open(args.isEmpty() ? "localhost:50051" : args.get(0));
    try (Scanner input = new Scanner(System.in)) {
      long[] nums = input.tokens().mapToLong(Client::parse).toArray();
      if (input.ioException() != null) {
        throw input.ioException();
      }
      GameAnalyzerBlockingV2Stub stub = GameAnalyzerGrpc.newBlockingV2Stub(channel);
      show(Connection.retrying(() -> solve(stub, nums)), nums);
      return 0;
    } catch (StatusException error) {
      System.err.println("error: " + Connection.describe(error));
      return 1;
    } finally {
      channel.shutdownNow();
    }
  }

  /** Takes an optional address. */
  public static void main(String[] args) throws InterruptedException {
    try {
      System.exit(run(List.of(args)));
    } catch (IllegalArgumentException | IOException error) {
      System.err.printf("error: %s%narguments: [ADDRESS] < NUMBERS%n", error.getMessage());
      System.exit(2);
    }
  }
}
