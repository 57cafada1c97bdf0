package io.gameanalyzer;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import com.google.rpc.RetryInfo;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.protobuf.StatusProto;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A call that failed. {@link Status#fromThrowable} finds its status. */
public final class GameAnalyzerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The status of a reply that is not gRPC's own is told only in these words. */
  private static final Pattern HTTP_STATUS = Pattern.compile("HTTP status code (\\d{3})");

  private final Code code;
  private final String reason;
  private Duration retryDelay = Duration.ZERO;
  private Integer game;

  /** Whether a proxy has answered with an HTTP status below 500. */
  private boolean isProxysRefusal;

  /** Makes one, as for a test of your own code. */
  public GameAnalyzerException(Code code, String reason, String message, Throwable cause) {
    this(code.toStatus().withDescription(message).withCause(cause), null, reason);
  }

  private GameAnalyzerException(Status status, Metadata trailers, String reason) {
    super(status.getDescription(), status.asRuntimeException(trailers));
    code = status.getCode();
    this.reason = reason;
  }

  /** The gRPC status code. */
  public Code code() {
    return code;
  }

  /**
   * A stable name for the cause, such as SCORE_OVERFLOW. It is empty if the transport or a proxy
   * raised the error.
   */
  public String reason() {
    return reason;
  }

  /** The index of the game that failed an export. */
  public OptionalInt game() {
    return game == null ? OptionalInt.empty() : OptionalInt.of(game);
  }

  @Override
  public String toString() {
    return getClass().getName() + ": " + (reason.isEmpty() ? code : reason) + ": " + getMessage();
  }

  Duration retryDelay() {
    return retryDelay;
  }

  /** UNAVAILABLE, or a reset, which shows as one of three other codes with no reason. */
  boolean isTransient() {
    return switch (code) {
      case UNAVAILABLE -> true;
      case CANCELLED, INTERNAL, UNKNOWN -> reason.isEmpty() && !isProxysRefusal;
      default -> false;
    };
  }

  static GameAnalyzerException of(Status status, Metadata trailers) {
    String reason = "";
    Integer game = null;
    Duration retryDelay = Duration.ZERO;
    try {
      for (Any detail : StatusProto.fromStatusAndTrailers(status, trailers).getDetailsList()) {
        if (detail.is(ErrorInfo.class)) {
          var info = detail.unpack(ErrorInfo.class);
          reason = info.getReason();
          game = info.containsMetadata("game")
              ? Integer.valueOf(info.getMetadataOrThrow("game")) : null;
        } else if (detail.is(RetryInfo.class)) {
          var delay = detail.unpack(RetryInfo.class).getRetryDelay();
          retryDelay = Duration.ofSeconds(delay.getSeconds(), delay.getNanos());
        }
      }
    } catch (InvalidProtocolBufferException | IllegalArgumentException damaged) {
      // Details that a proxy has damaged still leave the code and the message.
    }
    String message = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
    Matcher page = HTTP_STATUS.matcher(message);
    int httpStatus = reason.isEmpty() && page.find() ? Integer.parseInt(page.group(1)) : 0;
    if (httpStatus == 413) {
      message = "HTTP 413: a proxy refuses so large a request";
      return new GameAnalyzerException(Code.RESOURCE_EXHAUSTED, "REQUEST_TOO_LARGE", message, null);
    }
    if (httpStatus > 0) {
      // gRPC's description has the whole page.
      message = "HTTP " + httpStatus + ", with no gRPC status";
    }
    // The transport's own description is as bare as "io exception".
    Throwable root = status.getCause();
    while (root != null && root.getCause() != null) {
      root = root.getCause();
    }
    if (root != null) {
      message = message.lines().findFirst().orElse("") + ": " + root.getMessage();
    }
    var error = new GameAnalyzerException(status.withDescription(message), trailers, reason);
    error.isProxysRefusal = httpStatus > 0 && httpStatus < 500;
    error.retryDelay = retryDelay;
    error.game = game;
    return error;
  }

  /** For an error about a request that held only this game. */
  GameAnalyzerException inGame(int index) {
    String message = (game == null ? "games[" + index + "]: " : "") + getMessage();
    Status status = Status.fromThrowable(this).withDescription(message);
    var error = new GameAnalyzerException(status, Status.trailersFromThrowable(this), reason);
    error.game = index;
    return error;
  }

  static GameAnalyzerException cancelled(String message, Throwable cause) {
    return new GameAnalyzerException(Code.CANCELLED, "CANCELLED", message, cause);
  }

  /** Keeps the thread's interrupt for its owner to see. */
  static GameAnalyzerException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return cancelled("the thread was interrupted", cause);
  }

  static GameAnalyzerException unavailable(String message) {
    return new GameAnalyzerException(Code.UNAVAILABLE, "", message, null);
  }

  /** It has no code that a reset has, since another attempt would get the same. */
  static GameAnalyzerException malformed(String cause) {
    String message = "the response is malformed: " + cause;
    return new GameAnalyzerException(Code.DATA_LOSS, "", message, null);
  }
}
