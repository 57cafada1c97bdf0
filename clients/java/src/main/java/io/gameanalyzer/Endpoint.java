package io.gameanalyzer;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One address, as the settings for a new channel. */
final class Endpoint {
  /** For connecting, for the silence before a ping and for its answer. */
  static final int TIMEOUT_SECONDS = 10;

  static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);

  private static final Pattern TCP_ADDRESS = Pattern.compile(
      "(?:(?<scheme>https?)://|dns:///)?(?<host>\\[[\\p{XDigit}:.]+\\]|[\\w.-]+)"
          + "(?::(?<port>\\d{1,5}))?(?<prefix>(?:/[\\w.~%-]+)*)/?");

  /** Goes before each method's path. */
  final String prefix;

  /** The host, if it may have several addresses, and otherwise null. */
  final String name;

  final boolean allowsToken;
  private final ManagedChannelBuilder<?> builder;

  /** Takes null for no TLS options, and for no server name. */
  static List<Endpoint> parseAll(String addresses, ChannelCredentials tls, String serverName) {
    Providers.ensureRegistered();
    // A socket's path may hold a comma.
    Stream<String> all = addresses.startsWith("unix:")
        ? Stream.of(addresses)
        : Stream.of(addresses.split(",", -1)).map(String::strip);
    return all.map(address -> new Endpoint(address, tls, serverName)).toList();
  }

  private Endpoint(String address, ChannelCredentials tls, String serverName) {
    if (address.matches("unix:.+")) {
      String path = Path.of(address.substring("unix:".length())).toUri().getRawPath();
      builder = Grpc.newChannelBuilder("unix://" + path, credentials(null, tls));
      builder.overrideAuthority("localhost");
      if (builder instanceof NettyChannelBuilder netty) {
        // Netty would log that a socket has no such option.
        netty.withOption(ChannelOption.SO_KEEPALIVE, null);
      }
      prefix = "";
      name = null;
      allowsToken = true;
    } else {
      Matcher parts = TCP_ADDRESS.matcher(address);
      int port = parts.matches() ? port(parts) : 0;
      if (port < 1 || port > 65_535) {
        // This does not repeat the address, which may hold a password.
        throw new IllegalArgumentException("an address is none of HOST:PORT, "
            + "http://HOST:PORT/PATH, https://HOST:PORT/PATH and unix:PATH, with no user or query");
      }
      String scheme = parts.group("scheme");
      String host = parts.group("host");
      if (URI.create("//" + host).getHost() == null) {
        throw new IllegalArgumentException("gRPC for Java cannot call a host named " + host);
      }
      InetAddress ip = NetUtil.createInetAddressFromIpAddressString(host);
      boolean isLoopback = ip == null ? host.equalsIgnoreCase("localhost") : ip.isLoopbackAddress();
      builder = Grpc.newChannelBuilder("dns:///" + authority(host, port), credentials(scheme, tls));
      prefix = parts.group("prefix");
      name = ip == null && !isLoopback ? host : null;
      allowsToken = isLoopback || tls != null || scheme != null;
      if (isLoopback) {
        builder.proxyDetector(target -> null);
      } else if (name != null) {
        builder.defaultLoadBalancingPolicy("round_robin");
      }
    }
    if (serverName != null) {
      builder.overrideAuthority(serverName);
    }
    builder.keepAliveTime(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    builder.keepAliveTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  ManagedChannel open() {
    return builder.build();
  }

  /** As a URI's path, which cannot hold the brackets of an IPv6 address. */
  private static String authority(String host, int port) {
    return host.replace("[", "%5B").replace("]", "%5D") + ":" + port;
  }

  /** Gives 0 if there is none, or if a path lacks its scheme. */
  private static int port(Matcher parts) {
    String scheme = parts.group("scheme");
    if (scheme == null && !parts.group("prefix").isEmpty()) {
      return 0;
    }
    if (parts.group("port") != null) {
      return Integer.parseInt(parts.group("port"));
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
}
