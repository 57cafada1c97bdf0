package io.gameanalyzer;

import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/** The settings for a client. A bad one throws {@link IllegalArgumentException}. */
public final class ClientBuilder {
  /** Null without TLS options. */
  private TlsChannelCredentials.Builder tls;

  private String token;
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

  /** Sends this bearer token. Beyond this machine it needs TLS, or an address with http://. */
  public ClientBuilder token(String token) {
    if (!token.matches("[!-~]+")) {
      throw new IllegalArgumentException(
          "a token must be visible ASCII, with no space or line break");
    }
    this.token = token;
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

  /** Calls the hook before each pause, on the call's thread. If it throws, so does the call. */
  public ClientBuilder onRetry(Consumer<Retry> hook) {
    onRetry = Objects.requireNonNull(hook);
    return this;
  }

  /** Takes HOST:PORT, http://…, https://… or, on Linux, unix:PATH. The first call connects. */
  public GameAnalyzerClient connect(String address) {
    ManagedChannel channel = Connection.open(address, tls == null ? null : tls.build(), token);
    return build(channel, channel);
  }

  /** Calls over a channel that has its own TLS and keepalive, and that is left open. */
  public GameAnalyzerClient wrap(Channel channel) {
    if (tls != null) {
      throw new IllegalArgumentException("a channel takes no TLS options");
    }
    return build(channel, null);
  }

  private GameAnalyzerClient build(Channel channel, ManagedChannel owned) {
    return new GameAnalyzerClient(new Connection(channel, owned, token, retryFor, onRetry), null);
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
