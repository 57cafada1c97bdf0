package io.gameanalyzer;

import io.grpc.Channel;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The settings for a client. A bad one throws {@link IllegalArgumentException}. */
public final class ClientBuilder {
  /** Null without TLS options. */
  private TlsChannelCredentials.Builder tls;

  private String serverName;
  private Supplier<String> token;
  private Supplier<Map<String, String>> headers = Map::of;
  private boolean hasSecretHeader;
  private Duration retryFor = Duration.ofSeconds(60);
  private Consumer<Retry> onRetry = retry -> {};

  ClientBuilder() {}

  /** Trusts this certificate authority instead of the JVM's. Turns TLS on. */
  public ClientBuilder tlsCa(byte[] pem) {
    try {
      tls().trustManager(certificates("tlsCa", pem));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return this;
  }

  /** Presents this client certificate, whose key is in PKCS #8. Turns TLS on. */
  public ClientBuilder tlsIdentity(byte[] certPem, byte[] keyPem) {
    try {
      tls().keyManager(certificates("tlsIdentity", certPem), new ByteArrayInputStream(keyPem));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return this;
  }

  /** The name that the server's certificate must have, if not the address's. Turns TLS on. */
  public ClientBuilder tlsServerName(String name) {
    if (!name.matches("[\\w.-]+")) {
      throw new IllegalArgumentException("the TLS server name must be a host's name, with no port");
    }
    tls();
    serverName = name;
    return this;
  }

  /** Sends this bearer token. Beyond this machine it needs TLS, or an address with http://. */
  public ClientBuilder token(String token) {
    Headers.bearer(token);
    return token(() -> token);
  }

  /**
   * Asks for the token before each attempt, on the call's thread, and once more if the server
   * refuses it. If that throws, so does the call.
   */
  public ClientBuilder token(Supplier<String> ask) {
    token = Objects.requireNonNull(ask);
    return this;
  }

  /** Sends these with every call. */
  public ClientBuilder headers(Map<String, String> headers) {
    var checked = Headers.checked(headers);
    headers(() -> checked);
    hasSecretHeader = checked.containsKey(Headers.AUTHORIZATION);
    return this;
  }

  /** Asks for them before each attempt, on the call's thread. If that throws, so does the call. */
  public ClientBuilder headers(Supplier<Map<String, String>> ask) {
    headers = Objects.requireNonNull(ask);
    hasSecretHeader = false;
    return this;
  }

  /** How long a call is retried without progress: 60 seconds by default, and zero for no retry. */
  public ClientBuilder retryFor(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("retryFor is " + time + ", but must be at least 0");
    }
    retryFor = time;
    return this;
  }

  /** Calls the hook before each retry, on the call's thread. If it throws, so does the call. */
  public ClientBuilder onRetry(Consumer<Retry> hook) {
    onRetry = Objects.requireNonNull(hook);
    return this;
  }

  /**
   * Takes HOST:PORT, http://…, https://… or, on Linux, unix:PATH; or several replicas, with commas
   * between them. The first call connects.
   */
  public GameAnalyzerClient connect(String address) {
    var endpoints = Endpoint.parseAll(address, tls == null ? null : tls.build(), serverName);
    return build(new Replicas(endpoints, null));
  }

  /** Calls over a channel that has its own TLS and keepalive, and that is left open. */
  public GameAnalyzerClient wrap(Channel channel) {
    if (tls != null) {
      throw new IllegalArgumentException("a channel takes no TLS options");
    }
    return build(new Replicas(List.of(), Objects.requireNonNull(channel)));
  }

  private GameAnalyzerClient build(Replicas replicas) {
    var shared = new Shared(replicas, token, headers, retryFor, onRetry);
    if ((token != null || hasSecretHeader) && !shared.allowsToken) {
      throw Headers.inTheClear();
    }
    return new GameAnalyzerClient(shared, null, Map.of());
  }

  private TlsChannelCredentials.Builder tls() {
    tls = Objects.requireNonNullElseGet(tls, TlsChannelCredentials::newBuilder);
    return tls;
  }

  /** Checks them, since gRPC would log the fault and then report that it has no transport. */
  private static ByteArrayInputStream certificates(String name, byte[] pem) {
    try {
      CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
    } catch (CertificateException error) {
      throw new IllegalArgumentException(name + " holds no PEM certificate", error);
    }
    return new ByteArrayInputStream(pem);
  }
}
