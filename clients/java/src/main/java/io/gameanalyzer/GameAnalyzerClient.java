package io.gameanalyzer;

import io.gameanalyzer.v1.ChooseMoveRequest;
import io.gameanalyzer.v1.ChooseMoveResponse;
import io.gameanalyzer.v1.Content;
import io.gameanalyzer.v1.DealRequest;
import io.gameanalyzer.v1.DealResponse;
import io.gameanalyzer.v1.ExplainRequest;
import io.gameanalyzer.v1.ExplainResponse;
import io.gameanalyzer.v1.Game;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Level;
import io.gameanalyzer.v1.PredictRequest;
import io.gameanalyzer.v1.Prediction;
import io.gameanalyzer.v1.ReviewRequest;
import io.gameanalyzer.v1.Shape;
import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.Strategy;
import io.gameanalyzer.v1.TraceDecimalRequest;
import io.gameanalyzer.v1.TraceRequest;
import io.gameanalyzer.v1.TraceVariantRequest;
import java.time.Duration;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Calls a server, or takes turns over its replicas. It resumes broken streams, waits out restarts,
 * and splits what is too large for one call. Threads may share one.
 *
 * <p>A method takes plain values, or its request message for the options. A call that fails throws
 * {@link GameAnalyzerException}. An interrupt cancels it, as does its gRPC {@code Context}.
 */
public final class GameAnalyzerClient implements AutoCloseable {
  private final Shared shared;
  private final Duration timeout;
  private final Map<String, String> headers;

  GameAnalyzerClient(Shared shared, Duration timeout, Map<String, String> headers) {
    this.shared = shared;
    this.timeout = timeout;
    this.headers = headers;
  }

  /** Has the default settings. {@link ClientBuilder#connect} gives the forms of the address. */
  public static GameAnalyzerClient connect(String address) {
    return builder().connect(address);
  }

  /** For TLS, a token, headers, retries, or a channel of your own. */
  public static ClientBuilder builder() {
    return new ClientBuilder();
  }

  /** Gives each call this long, for all its attempts and its stream. To close one closes both. */
  public GameAnalyzerClient withTimeout(Duration timeout) {
    return new GameAnalyzerClient(shared, Objects.requireNonNull(timeout), headers);
  }

  /** Sends these too, in place of any of the same name. To close one client closes both. */
  public GameAnalyzerClient withHeaders(Map<String, String> more) {
    var all = new HashMap<>(headers);
    all.putAll(Headers.checked(more));
    return new GameAnalyzerClient(shared, timeout, all);
  }

  /** Tells who wins under optimal play, by how much, and with which move. */
  public Prediction predict(long... nums) {
    return predict(PredictRequest.newBuilder().addAllNums(list(nums)).build());
  }

  /** Does so after played moves, or by a chosen algorithm. */
  public Prediction predict(PredictRequest request) {
    var response = attempts().unary(0, GameAnalyzerGrpc.getPredictMethod(), request);
    if (!response.hasPrediction()) {
      throw GameAnalyzerException.malformed("it has no prediction");
    }
    return response.getPrediction();
  }

  /** Predicts any count of games. One that cannot be played has its error in its place. */
  public List<Result> batchPredict(List<Game> games) {
    return Batch.predictAll(attempts(), games);
  }

  /** Streams optimal play, to the end of the game. */
  public Trace trace(long... nums) {
    return trace(TraceRequest.newBuilder().addAllNums(list(nums)).build());
  }

  /** Does so after played moves, after a ply, or with evaluations. */
  public Trace trace(TraceRequest request) {
    return new Trace(attempts(), request);
  }

  /** Streams optimal play for any numbers that {@link #solve(Iterable)} takes. */
  public DecimalTrace traceDecimal(Iterable<? extends Number> nums) {
    var request = TraceDecimalRequest.newBuilder();
    // The server names what is no decimal, such as NaN or null.
    nums.forEach(it -> request.addNums(String.valueOf(it)));
    return traceDecimal(request.build());
  }

  /** Does so for texts such as "9.99", after played moves, or after a ply. */
  public DecimalTrace traceDecimal(TraceDecimalRequest request) {
    return new DecimalTrace(attempts(), request);
  }

  /** Streams the played moves, each graded against optimal play. */
  public Review review(long[] nums, List<Side> played) {
    return review(ReviewRequest.newBuilder().addAllNums(list(nums)).addAllPlayed(played).build());
  }

  /** Does so after a ply, or gives only the summary. */
  public Review review(ReviewRequest request) {
    return new Review(attempts(), request);
  }

  /** Streams a game in which the numbers form a circle, or a player is greedy. */
  public VariantTrace traceVariant(long[] nums, Shape shape, Strategy one, Strategy two) {
    var request = TraceVariantRequest.newBuilder().addAllNums(list(nums)).setShape(shape);
    return traceVariant(request.setPlayerOne(one).setPlayerTwo(two).build());
  }

  /** Does so after a ply, or gives only the outcome. */
  public VariantTrace traceVariant(TraceVariantRequest request) {
    return new VariantTrace(attempts(), request);
  }

  /** Tells why the line of a game of at most 500 numbers is best. */
  public ExplainResponse explain(long... nums) {
    var request = ExplainRequest.newBuilder().addAllNums(list(nums)).build();
    return attempts().unary(0, GameAnalyzerGrpc.getExplainMethod(), request);
  }

  /** Solves a game of any length and any 64-bit integers. */
  public Solved solve(long... nums) {
    return solve(list(nums));
  }

  /**
   * Solves a game while it reads it, on this thread. {@code BigInteger} and {@code BigDecimal} are
   * exact, and a {@code Double} counts as it prints. A broken call is repeated only for a {@code
   * Collection}. If the iterator throws, the upload is cancelled and this throws the same.
   */
  public Solved solve(Iterable<? extends Number> nums) {
    return new Upload(attempts(), nums).solve();
  }

  /** Streams the moves or the results of any count of games as one table. A bad game fails it. */
  public Export export(List<Game> games, Content content) {
    return new Export(attempts(), games, content);
  }

  /** Makes the next move, as an opponent of this level would. One seed serves a game. */
  public ChooseMoveResponse chooseMove(long[] nums, List<Side> played, Level level, long seed) {
    var request = ChooseMoveRequest.newBuilder().addAllNums(list(nums)).addAllPlayed(played);
    return attempts().unary(
        0, GameAnalyzerGrpc.getChooseMoveMethod(), request.setLevel(level).setSeed(seed).build());
  }

  /** Makes a puzzle. The same request always gives the same one. */
  public DealResponse deal(DealRequest request) {
    return attempts().unary(0, GameAnalyzerGrpc.getDealMethod(), request);
  }

  /** Ends the client's calls, and shuts down the channels that it made. */
  @Override
  public void close() {
    shared.close();
  }

  private Attempts attempts() {
    return new Attempts(shared, timeout, headers);
  }

  /** A view, since a copy would box every number at once. */
  private static List<Long> list(long[] nums) {
    return new AbstractList<>() {
      @Override
      public Long get(int index) {
        return nums[index];
      }

      @Override
      public int size() {
        return nums.length;
      }
    };
  }
}
