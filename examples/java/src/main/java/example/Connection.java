package example;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.rpc.ErrorInfo;
import com.google.rpc.RetryInfo;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.TlsChannelCredentials;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Connects with keepalive, TLS and a token, and tells when to try a call again. */
final class Connection {
  static final int MAX_RETRIES = 5;
  private static final long FIRST_DELAY_MILLIS = 250;
  private static final Set<Status.Code> RESETS =
      Set.of(Status.Code.CANCELLED, Status.Code.INTERNAL, Status.Code.UNKNOWN);

  interface Call<T> {
    T run() throws StatusException, InterruptedException;
  }

  private Connection() {}

  /**
   * Uses TLS if the address starts with https://, or GAME_ANALYZER_TLS_CA is set. Sends the first
   * token in GAME_ANALYZER_TOKEN_FILE, if that is set.
   */
  static ManagedChannel open(String address) throws IOException {
    if (!address.matches(".+:\\d+")) {
      throw new IllegalArgumentException("not a HOST:PORT address: " + address);
    }
    String target = address.replaceFirst("^https://", "");
    ChannelCredentials credentials =
        target.equals(address)
            ? InsecureChannelCredentials.create()
            : TlsChannelCredentials.create();
    Optional<String> authority =
        read("GAME_ANALYZER_TLS_CA", "certificate", "(?s)(-----BEGIN CERTIFICATE-----.*)");
    if (authority.isPresent()) {
      var pem = new ByteArrayInputStream(authority.get().getBytes(StandardCharsets.UTF_8));
      try {
        CertificateFactory.getInstance("X.509").generateCertificates(pem);
      } catch (CertificateException error) {
        throw new IOException("GAME_ANALYZER_TLS_CA: a damaged certificate", error);
      }
      pem.reset();
      credentials = TlsChannelCredentials.newBuilder().trustManager(pem).build();
    }
    Metadata headers = new Metadata();
    var key = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    read("GAME_ANALYZER_TOKEN_FILE", "token", "^\\x{feff}?\\s*([!-~]+)\\s*(?:\\n|$)")
        .ifPresent(token -> headers.put(key, "Bearer " + token));
    return Grpc.newChannelBuilder(target, credentials)
        .keepAliveTime(10, TimeUnit.SECONDS)
        .keepAliveTimeout(10, TimeUnit.SECONDS)
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .build();
  }

  /** The pattern's group in the file that the variable names, if it is set. */
  private static Optional<String> read(String variable, String what, String pattern)
      throws IOException {
    String path = System.getenv().getOrDefault(variable, "");
    if (path.isEmpty()) {
      return Optional.empty();
    }
    Matcher found;
    try {
      found = Pattern.compile(pattern).matcher(Files.readString(Path.of(path)));
    } catch (IOException error) {
      throw new IOException(variable + ": cannot read " + path, error);
    }
    if (!found.find()) {
      throw new IOException(variable + ": no " + what + " in " + path);
    }
    return Optional.of(found.group(1));
  }

  private static <T extends Message> Optional<T> detail(StatusException error, Class<T> type) {
    com.google.rpc.Status status = StatusProto.fromThrowable(error);
    for (Any detail : status == null ? List.<Any>of() : status.getDetailsList()) {
      if (detail.is(type)) {
        try {
          return Optional.of(detail.unpack(type));
        } catch (InvalidProtocolBufferException malformed) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  /** The ErrorInfo reason, if the service raised the error. */
  static Optional<String> reason(StatusException error) {
    return detail(error, ErrorInfo.class).map(ErrorInfo::getReason);
  }

  /** The reason and the message, and on a line of its own any cause, such as a bad certificate. */
  static String describe(StatusException error) {
    String text = reason(error).orElse("RPC failed") + ": " + error.getStatus().getDescription();
    Throwable cause = error.getCause();
    while (cause != null && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause == null ? text : text + System.lineSeparator() + "cause: " + cause.getMessage();
  }

  private static long retryDelayMillis(StatusException error) {
    return detail(error, RetryInfo.class)
        .map(RetryInfo::getRetryDelay)
        .map(delay -> delay.getSeconds() * 1000 + delay.getNanos() / 1_000_000)
        .orElse(0L);
  }

  static boolean resumable(StatusException error) {
    Status.Code code = error.getStatus().getCode();
    return code == Status.Code.UNAVAILABLE || (RESETS.contains(code) && reason(error).isEmpty());
  }

  static void pause(StatusException error, int retries) throws InterruptedException {
    Thread.sleep(Math.max(retryDelayMillis(error), FIRST_DELAY_MILLIS << retries));
  }

  /** Repeats a call that the server refuses with a retry delay. */
  static <T> T retrying(Call<T> call) throws StatusException, InterruptedException {
    for (int retries = 0; ; retries++) {
      try {
        return call.run();
      } catch (StatusException error) {
        if (retries == MAX_RETRIES || retryDelayMillis(error) == 0) {
          throw error;
        }
        pause(error, retries);
      }
    }
  }
}
