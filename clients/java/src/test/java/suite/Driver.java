package suite;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.reflect.TypeToken;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.gameanalyzer.GameAnalyzerClient;
import io.gameanalyzer.GameAnalyzerException;
import io.gameanalyzer.ResumingIterable;
import io.gameanalyzer.v1.BatchPredictRequest;
import io.gameanalyzer.v1.ChooseMoveRequest;
import io.gameanalyzer.v1.DealRequest;
import io.gameanalyzer.v1.ExplainRequest;
import io.gameanalyzer.v1.ExportRequest;
import io.gameanalyzer.v1.GameAnalyzerGrpc;
import io.gameanalyzer.v1.Move;
import io.gameanalyzer.v1.PredictRequest;
import io.gameanalyzer.v1.ReviewRequest;
import io.gameanalyzer.v1.SolveRequest;
import io.gameanalyzer.v1.TraceDecimalRequest;
import io.gameanalyzer.v1.TraceRequest;
import io.gameanalyzer.v1.TraceVariantRequest;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Status;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes this package's calls for the suite in tests/integration/client_suite. See drivers.py. */
public final class Driver {
  private static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in));
  private static final PrintStream OUT = new PrintStream(new BufferedOutputStream(System.out));
  private static final RuntimeException SOURCE_ERROR = new IllegalStateException("the source");
  private static Settings settings;
  private static Channel channel;

  record Settings(
      String address, boolean wrap, String ca, String cert, String key, String token,
      Long retryForMs, String serverName, Map<String, String> headers, boolean askToken,
      boolean askHeaders) {}

  record Call(
      String method, JsonObject request, Long timeoutMs, Long cancelAfterMs, int leaveAt,
      List<Integer> waitAt, String source, boolean bare, boolean again, boolean unread,
      boolean shared, Map<String, String> headers) {
    <B extends Message.Builder> B parse(B builder) throws IOException {
      JsonFormat.parser().merge(request.toString(), builder);
      return builder;
    }
  }

  private Driver() {}

  private static void say(Object... words) {
    OUT.println(Stream.of(words).map(String::valueOf).collect(Collectors.joining(" ")));
  }

  private static <T> T read(Class<T> type) {
    try {
      OUT.flush();
      return new Gson().fromJson(IN.readLine(), type);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static <T> T ask(String what, TypeToken<T> type) {
    say("asking", what);
    T answer = new Gson().fromJson(read(JsonElement.class), type);
    if (answer == null) {
      throw SOURCE_ERROR;
    }
    return answer;
  }

  private static void pause() {
    System.gc();
    say("waiting", Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    read(Object.class);
  }

  private static String describe(GameAnalyzerException error) {
    return error.code().value() + " " + (error.reason().isEmpty() ? "-" : error.reason());
  }

  private static String line(Move it) {
    long margin = it.getEvaluation().getMarginIfLeft();
    return it.getPly() + " " + it.getIndex() + " " + it.getValue() + " " + margin;
  }

  private static long[] array(List<Long> nums) {
    return nums.stream().mapToLong(it -> it).toArray();
  }

  private static Channel channel() {
    if (channel == null) {
      channel =
          Grpc.newChannelBuilder(settings.address, InsecureChannelCredentials.create()).build();
    }
    return channel;
  }

  private static <T> void show(Call call, ResumingIterable<T> items, Function<T, String> line) {
    if (call.unread) {
      return;
    }
    if (call.shared) {
      Supplier<List<String>> read = () -> {
        var lines = new ArrayList<String>();
        try {
          items.forEach(item -> lines.add(line.apply(item)));
        } catch (NoSuchElementException error) {
          // The other thread was quicker to take the last.
        }
        return lines;
      };
      var other = CompletableFuture.supplyAsync(read);
      Stream.concat(read.get().stream(), other.join().stream())
          .sorted(Comparator.comparing(it -> Integer.valueOf(it.split(" ")[0])))
          .forEach(Driver::say);
      return;
    }
    try (items) {
      int count = 0;
      for (T item : items) {
        say(line.apply(item));
        if (++count == call.leaveAt) {
          break;
        } else if (call.waitAt != null && call.waitAt.contains(count)) {
          pause();
        }
      }
      if (call.again) {
        items.forEach(item -> say(line.apply(item)));
      }
    }
  }

  private static Iterator<Number> source(Call call, Iterator<Number> nums) {
    return new Iterator<>() {
      private boolean isOver = call.source.equals("once");

      @Override
      public boolean hasNext() {
        if (!nums.hasNext() && !isOver) {
          isOver = true;
          pause();
          if (call.source.equals("fail")) {
            throw SOURCE_ERROR;
          }
          Thread.currentThread().interrupt();
        }
        return nums.hasNext();
      }

      @Override
      public Number next() {
        return nums.next();
      }
    };
  }

  private static long sum(GameAnalyzerClient client, TraceRequest request, boolean bare) {
    long total = 0;
    if (bare) {
      var batched = request.toBuilder().setBatchSize(1000).build();
      for (var it = GameAnalyzerGrpc.newBlockingStub(channel()).trace(batched); it.hasNext(); ) {
        for (Move move : it.next().getMovesList()) {
          total += move.getValue();
        }
      }
    } else {
      for (Move move : client.trace(request)) {
        total += move.getValue();
      }
    }
    return total;
  }

  private static void run(GameAnalyzerClient client, Call call) throws IOException {
    switch (call.method) {
      case "Predict" ->
          say(client.predict(call.parse(PredictRequest.newBuilder()).build()).getMargin());
      case "Deal" ->
          say(client.deal(call.parse(DealRequest.newBuilder()).build()).getNumsList().toArray());
      case "Explain" -> {
        var it = client.explain(array(call.parse(ExplainRequest.newBuilder()).getNumsList()));
        say(it.getPrediction().getMargin(), it.getBlocksCount());
      }
      case "ChooseMove" -> {
        var it = call.parse(ChooseMoveRequest.newBuilder());
        long[] nums = array(it.getNumsList());
        var chosen = client.chooseMove(nums, it.getPlayedList(), it.getLevel(), it.getSeed());
        say(line(chosen.getChosenMove()));
      }
      case "BatchPredict" -> {
        var games = call.parse(BatchPredictRequest.newBuilder()).getGamesList();
        for (var it : client.batchPredict(games)) {
          say(it.error().isPresent() ? it.error().get().reason() : it.prediction().getMargin());
        }
      }
      case "Export" -> {
        var request = call.parse(ExportRequest.newBuilder());
        show(call, client.export(request.getGamesList(), request.getContent()),
            it -> it.rowCount() + " " + Base64.getEncoder().encodeToString(it.arrowStream()));
      }
      case "Solve" -> {
        var request = call.parse(SolveRequest.newBuilder());
        List<Number> nums = new ArrayList<>(request.getNumsList());
        request.getDecimalNumsList().forEach(it -> nums.add(new BigDecimal(it)));
        Iterable<Number> once = () -> source(call, nums.iterator());
        var it = client.solve(call.source == null ? nums : once);
        var head = Stream.of(it.solution().getMargin(), it.firstSide().getNumber());
        say(Stream.concat(head, Arrays.stream(it.runLengths()).boxed()).toArray());
        long digest = 0;
        for (var move : it.moves()) {
          digest = (31 * digest + move.ply() + 3 * move.player().getNumber()
              + 5 * move.side().getNumber() + 7 * move.index()) % 1_000_003;
        }
        say(digest);
      }
      case "Trace" -> {
        var it = client.trace(call.parse(TraceRequest.newBuilder()).build());
        say(it.prediction().getMargin());
        show(call, it, Driver::line);
      }
      case "TraceDecimal" -> {
        var request = call.parse(TraceDecimalRequest.newBuilder()).build();
        var it = request.getPlayedCount() + request.getResumeAfterPly() > 0
            ? client.traceDecimal(request)
            : client.traceDecimal(request.getNumsList().stream().map(BigDecimal::new).toList());
        say(it.solution().getMargin());
        show(call, it, move -> move.getPly() + " " + move.getIndex() + " " + move.getValue());
      }
      case "TraceVariant" -> {
        var it = client.traceVariant(call.parse(TraceVariantRequest.newBuilder()).build());
        say(it.outcome().getMargin());
        show(call, it, Driver::line);
      }
      case "Review" -> {
        var it = client.review(call.parse(ReviewRequest.newBuilder()).build());
        say(it.summary().getAfter().getMargin());
        show(call, it, move -> line(move.getPlayedMove()) + " " + move.getPointsLost());
      }
      case "Time" -> {
        TraceRequest request = call.parse(TraceRequest.newBuilder()).build();
        long began = System.nanoTime();
        long total = sum(client, request, call.bare);
        say((System.nanoTime() - began) / 1e9, total);
      }
      default -> throw new IllegalArgumentException(call.method);
    }
  }

  private static GameAnalyzerClient connect() {
    var builder = GameAnalyzerClient.builder().onRetry(it -> {
      say("retry", it.method(), describe(it.error()), it.delay().toMillis(), it.resumeAfter());
      OUT.flush();
    });
    if (settings.ca != null) {
      builder.tlsCa(settings.ca.getBytes());
    }
    if (settings.cert != null) {
      builder.tlsIdentity(settings.cert.getBytes(), settings.key.getBytes());
    }
    if (settings.token != null) {
      builder.token(settings.token);
    }
    if (settings.serverName != null) {
      builder.tlsServerName(settings.serverName);
    }
    if (settings.askToken) {
      builder.token(() -> ask("token", TypeToken.get(String.class)));
    }
    if (settings.headers != null) {
      builder.headers(settings.headers);
    }
    if (settings.askHeaders) {
      builder.headers(() -> ask("headers", new TypeToken<Map<String, String>>() {}));
    }
    if (settings.retryForMs != null) {
      builder.retryFor(Duration.ofMillis(settings.retryForMs));
    }
    return settings.wrap ? builder.wrap(channel()) : builder.connect(settings.address);
  }

  /** Answers the lines of standard input. */
  public static void main(String[] args) throws IOException, InterruptedException {
    final int threads = Thread.activeCount();
    settings = read(Settings.class);
    GameAnalyzerClient client = null;
    try {
      client = connect();
      say("ready");
    } catch (IllegalArgumentException error) {
      say("refused", error.getMessage());
    }
    for (Call call; (call = read(Call.class)) != null; Thread.interrupted()) {
      if (call.cancelAfterMs != null) {
        CompletableFuture.delayedExecutor(call.cancelAfterMs, TimeUnit.MILLISECONDS)
            .execute(Thread.currentThread()::interrupt);
      }
      try {
        if (call.method.equals("Close")) {
          client.close();
          for (int tries = 0; Thread.activeCount() > threads && tries < 1000; tries++) {
            Thread.sleep(10);
          }
          say("left", Thread.activeCount() - threads);
        } else {
          var own = client.withHeaders(Objects.requireNonNullElse(call.headers, Map.of()));
          run(call.timeoutMs == null ? own : own.withTimeout(Duration.ofMillis(call.timeoutMs)),
              call);
        }
        say("end");
      } catch (GameAnalyzerException error) {
        if (Status.fromThrowable(error).getCode() != error.code()) {
          throw error;
        }
        String game = error.game().isEmpty() ? "" : " (game " + error.game().getAsInt() + ")";
        say("error", describe(error), error.getMessage().replace('\n', ' ') + game);
      } catch (IllegalArgumentException error) {
        say("refused", error.getMessage());
      } catch (IllegalStateException error) {
        say(error == SOURCE_ERROR ? "raised" : error);
      }
    }
  }
}
