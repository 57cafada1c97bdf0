package io.gameanalyzer;

import io.grpc.Metadata;
import io.grpc.Status.Code;
import java.util.HashMap;
import java.util.Map;

/** Asks for the token and the headers of each attempt at one call. */
final class CallHeaders {
  private final Shared shared;
  private final Map<String, String> own;

  // The latest attempt's token, and the server's refusal of it.
  private String bearer;
  private GameAnalyzerException refusal;
  private boolean mayRenewToken = true;

  CallHeaders(Shared shared, Map<String, String> own) {
    this.shared = shared;
    this.own = own;
  }

  /** Throws what the caller's functions throw, or the refusal of a token that has not changed. */
  Metadata next() {
    var all = new HashMap<String, String>();
    if (shared.token != null) {
      GameAnalyzerException refused = refusal;
      refusal = null;
      String previous = bearer;
      bearer = Headers.bearer(shared.token.get());
      if (refused != null && bearer.equals(previous)) {
        throw refused;
      }
      all.put(Headers.AUTHORIZATION, bearer);
    }
    all.putAll(Headers.checked(shared.headers.get()));
    all.putAll(own);
    if (all.containsKey(Headers.AUTHORIZATION) && !shared.allowsToken) {
      throw Headers.inTheClear();
    }
    var metadata = new Metadata();
    all.forEach((name, value) ->
        metadata.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
    return metadata;
  }

  /** Whether the error calls for one more attempt, if the token has changed by then. */
  boolean renewAfter(GameAnalyzerException error) {
    if (error.code() != Code.UNAUTHENTICATED || bearer == null || !mayRenewToken) {
      return false;
    }
    refusal = error;
    mayRenewToken = false;
    return true;
  }

  /** Follows progress or a pause, in which the token may have been rotated again. */
  void allowRenewal() {
    mayRenewToken = true;
  }
}
