package io.gameanalyzer;

import io.grpc.MethodDescriptor;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;

/**
 * A stream of moves.
 *
 * @param <H> what its first response opens with
 * @param <M> a move
 */
public abstract sealed class Replay<H, M> extends ResumingIterable<M>
    permits Trace, Review, VariantTrace {
  static final int MOVES_IN_A_RESPONSE = 1000;

  /** A response, taken apart. Its head may be null. */
  record Batch<H, M>(H head, List<M> moves, int remaining) {}

  private final Responses<?> responses;
  private final IntFunction<Batch<H, M>> batchAfter;
  private final ToIntFunction<M> plyOf;
  private int ply;
  private H head;
  private boolean isDone;

  <Q, R> Replay(
      Attempts attempts,
      MethodDescriptor<Q, R> rpc,
      int firstPly,
      IntFunction<Q> requestAfter,
      Function<R, Batch<H, M>> split,
      ToIntFunction<M> plyOf) {
    var source = new Responses<>(attempts, rpc, () -> requestAfter.apply(ply));
    this.responses = source;
    this.batchAfter = position -> split.apply(source.next(position));
    this.plyOf = plyOf;
    this.ply = firstPly;
  }

  final H head() {
    synchronized (reading) {
      if (head == null) {
        refill();
      }
      return head;
    }
  }

  @Override
  final boolean isDone() {
    return isDone;
  }

  @Override
  final List<M> receive() {
    Batch<H, M> batch = batchAfter.apply(ply);
    if (head == null && batch.head() == null) {
      close();
      throw GameAnalyzerException.malformed("the first has no prediction, summary or outcome");
    }
    if (batch.remaining() == 0) {
      responses.finish();
      isDone = true;
    }
    head = head == null ? batch.head() : head;
    if (!batch.moves().isEmpty()) {
      ply = plyOf.applyAsInt(batch.moves().get(batch.moves().size() - 1));
    }
    return batch.moves();
  }

  @Override
  public void close() {
    responses.close();
  }
}
