package io.gameanalyzer;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import java.util.List;

/**
 * A stream of moves.
 *
 * @param <H> what its first response opens with
 * @param <M> a move
 */
public abstract sealed class Replay<H, M> extends ResumingIterable<M>
    permits Trace, DecimalTrace, Review, VariantTrace {
  private static final int MOVES_IN_A_RESPONSE = 1000;

  private final Responses<? extends Message> responses;
  private final int lastPly;
  private int ply;
  private H head;
  private boolean isDone;

  /** Every such RPC has the fields that are named here, and its head as field 1. */
  @SuppressWarnings("unchecked")
  <Q extends Message> Replay(
      Attempts attempts, MethodDescriptor<Q, ? extends Message> rpc, Q request, int lastPly) {
    this.lastPly = lastPly;
    ply = (int) request.getField(field(request, "resume_after_ply"));
    responses = new Responses<>(attempts, rpc, () -> (Q) request.toBuilder()
        .setField(field(request, "batch_size"), MOVES_IN_A_RESPONSE)
        .setField(field(request, "resume_after_ply"), ply)
        .build());
  }

  private static FieldDescriptor field(Message message, String name) {
    return message.getDescriptorForType().findFieldByName(name);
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
  @SuppressWarnings("unchecked")
  final List<M> receive() {
    Message response = responses.next(ply);
    FieldDescriptor headField = response.getDescriptorForType().findFieldByNumber(1);
    if (head == null && !response.hasField(headField)) {
      close();
      throw GameAnalyzerException.malformed("the first has no " + headField.getName());
    }
    int remaining = (int) response.getField(field(response, "remaining_move_count"));
    if (remaining == 0) {
      responses.finish();
      isDone = true;
    }
    head = head == null ? (H) response.getField(headField) : head;
    ply = lastPly - remaining;
    return (List<M>) response.getField(field(response, "moves"));
  }

  @Override
  public void close() {
    responses.close();
  }
}
