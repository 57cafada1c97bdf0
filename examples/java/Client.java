import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.GameAnalyzerGrpc.GameAnalyzerBlockingStub;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.PredictRequest;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.TraceRequest;
import io.gameanalyzer.v1.TraceResponse;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Predicts a game, then streams its optimal play. */
public final class Client {
  private static final int MAX_RETRIES = 5;
  private static final long FIRST_DELAY_MILLIS = 250;
  private static final Set<Status.Code> RESETS =
      Set.of(Status.Code.CANCELLED, Status.Code.INTERNAL, Status.Code.UNKNOWN);

  private Client() {}

  /** The ErrorInfo reason, if the service raised the error. */
  static Optional<String> reason(StatusRuntimeException error) {
    com.google.rpc.Status status = StatusProto.fromThrowable(error);
    for (Any detail : status == null ? List.<Any>of() : status.getDetailsList()) {
      if (detail.is(ErrorInfo.class)) {
        try {
          return Optional.of(detail.unpack(ErrorInfo.class).getReason());
        } catch (InvalidProtocolBufferException malformed) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  static boolean resumable(StatusRuntimeException error) {
    Status.Code code = error.getStatus().getCode();
    return code == Status.Code.UNAVAILABLE || (RESETS.contains(code) && reason(error).isEmpty());
  }

  /** Passes every move to the handler once, resuming when the stream breaks. */
  static void trace(GameAnalyzerBlockingStub stub, List<Long> nums, Consumer<Move> handler)
      throws InterruptedException {
    TraceRequest.Builder request = TraceRequest.newBuilder().addAllNums(nums).setBatchSize(1000);
    int retries = 0;
    while (true) {
      try {
        Iterator<TraceResponse> responses = stub.trace(request.build());
        while (responses.hasNext()) {
          for (Move move : responses.next().getMovesList()) {
            handler.accept(move);
            request.setResumeAfterPly(move.getPly());
            retries = 0;
          }
        }
        return;
      } catch (StatusRuntimeException error) {
        if (retries == MAX_RETRIES || !resumable(error)) {
          throw error;
        }
      }
      System.err.println("resuming after ply " + request.getResumeAfterPly());
      Thread.sleep(FIRST_DELAY_MILLIS << retries++);
    }
  }

  static void replay(GameAnalyzerBlockingStub stub, List<Long> nums) throws InterruptedException {
    PredictRequest request = PredictRequest.newBuilder().addAllNums(nums).build();
    Prediction result =
        stub.withDeadlineAfter(30, TimeUnit.SECONDS).predict(request).getPrediction();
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

  private static int usage(String problem) {
    System.err.printf("error: %s%narguments: [ADDRESS [NUMBER...]]%n", problem);
    return 2;
  }

  private static int run(List<String> args) throws InterruptedException {
    String address = args.isEmpty() ? "localhost:50051" : args.get(0);
    if (!address.matches(".+:\\d+")) {
      return usage("not a HOST:PORT address: " + address);
    }
    List<String> words =
        args.size() > 1 ? args.subList(1, args.size()) : List.of("1", "5", "233", "7");
    List<Long> nums = new ArrayList<>();
    for (String word : words) {
      try {
        nums.add(Long.parseLong(word));
      } catch (NumberFormatException error) {
        return usage("not a 64-bit integer: " + word);
      }
    }

    ManagedChannel channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
    try {
      replay(GameAnalyzerGrpc.newBlockingStub(channel), nums);
      return 0;
    } catch (StatusRuntimeException error) {
      String cause = reason(error).orElse("RPC failed");
      System.err.println("error: " + cause + ": " + error.getStatus().getDescription());
      return 1;
    } finally {
      channel.shutdownNow();
    }
  }

  /** Takes an optional address, and after it the numbers. */
  public static void main(String[] args) throws InterruptedException {
    System.exit(run(List.of(args)));
  }
}
