package io.gameanalyzer;

import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.util.NetUtil;
import io.grpc.stub.MetadataUtils;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A channel, and what the calls over it share. */
final class Connection {
  /** The silence before a ping, and the wait for its answer. */
  private static final int KEEPALIVE_SECONDS = 10;

  private static final Pattern TCP_ADDRESS =
      Pattern.compile("(?:(https?)://)?(\\[[\\p{XDigit}:.]+\\]|[\\w.-]+)(?::(\\d{1,5}))?/?");

  final Channel channel;
  final Duration retryFor;
  final Consumer<Retry> onRetry;

  /** The calls that are in an attempt or a pause. */
  final Set<Attempts> active = ConcurrentHashMap.newKeySet();

  /** Until then, a failure more likely means a wrong address than a restart. */
  volatile boolean hasBeenAnswered;

  volatile boolean isClosed;

  /** Null if the channel is the caller's. */
  private final ManagedChannel owned;

  Connection(
      Channel channel,
      ManagedChannel owned,
      String token,
      Duration retryFor,
      Consumer<Retry> onRetry) {
    var headers = new Metadata();
    if (token != null) {
      var key = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
      headers.put(key, "Bearer " + token);
    }
    this.channel =
        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    this.owned = owned;
    this.retryFor = retryFor;
    this.onRetry = onRetry;
  }

  /** Takes null for no TLS options, and for no token. */
  static ManagedChannel open(String address, ChannelCredentials tls, String token) {
    ManagedChannelBuilder<?> builder;
    if (address.matches("unix:.+")) {
      URI path = Path.of(address.substring("unix:".length())).toUri();
      builder =
          Grpc.newChannelBuilder("unix://" + path.getRawPath(), credentials(null, tls))
              .overrideAuthority("localhost");
      if (builder instanceof NettyChannelBuilder netty) {
        // Netty would log that a socket has no such option.
        netty.withOption(ChannelOption.SO_KEEPALIVE, null);
      }
    } else {
      Matcher parts = TCP_ADDRESS.matcher(address);
      int port = parts.matches() ? port(parts.group(1), parts.group(3)) : 0;
      if (port < 1 || port > 65_535) {
        // This does not repeat the address, which may hold a password.
        throw new IllegalArgumentException("the address is none of HOST:PORT, http://HOST:PORT, "
            + "https://HOST:PORT and unix:PATH, with no user or path");
      }
      builder =
          Grpc.newChannelBuilder(parts.group(2) + ":" + port, credentials(parts.group(1), tls));
      if (isLoopback(parts.group(2))) {
        builder.proxyDetector(target -> null);
      } else if (token != null && tls == null && parts.group(1) == null) {
        throw new IllegalArgumentException("the token would go in the clear; "
            + "use TLS, or begin the address with http:// to allow that");
      }
    }
    return builder
        .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
        .keepAliveTimeout(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
        .build();
  }

  private static boolean isLoopback(String host) {
    InetAddress ip = NetUtil.createInetAddressFromIpAddressString(host);
    return ip == null ? host.equalsIgnoreCase("localhost") : ip.isLoopbackAddress();
  }

  private static int port(String scheme, String given) {
    if (given != null) {
      return Integer.parseInt(given);
    }
    return scheme == null ? 0 : scheme.equals("https") ? 443 : 80;
  }

  private static ChannelCredentials credentials(String scheme, ChannelCredentials tls) {
    if (tls != null && "http".equals(scheme)) {
      throw new IllegalArgumentException("TLS options need https:// or HOST:PORT");
    }
    if (tls != null) {
      return tls;
    }
    return "https".equals(scheme)
        ? TlsChannelCredentials.create()
        : InsecureChannelCredentials.create();
  }

  /** Lets the next attempt connect anew. gRPC would fail it, and wait up to two minutes. */
  void forgetFailure() {
    if (owned != null && owned.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      owned.enterIdle();
    }
  }

  void close() {
    isClosed = true;
    active.forEach(Attempts::stop);
    if (owned != null) {
      owned.shutdownNow();
    }
  }
}
