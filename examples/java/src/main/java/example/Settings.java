package example;

import io.gameanalyzer.GameAnalyzerClient;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Makes a client with the TLS authority and the token that the environment names. */
final class Settings {
  private Settings() {}

  static GameAnalyzerClient connect(String address) {
    if (!address.matches(".+:\\d+|(unix:|https?://).+")) {
      throw new IllegalArgumentException("the first argument is not a HOST:PORT address");
    }
    var builder = GameAnalyzerClient.builder().onRetry(retry -> {
      if (retry.method().equals("Trace")) {
        System.err.println("resuming after ply " + retry.resumeAfter());
      }
    });
    read("GAME_ANALYZER_TLS_CA", text -> builder.tlsCa(text.getBytes(StandardCharsets.UTF_8)));
    read("GAME_ANALYZER_TOKEN_FILE", text -> builder.token(
        text.lines().map(String::strip).filter(it -> it.matches("[^#].*")).findFirst().orElse("")));
    return builder.connect(address);
  }

  /** Applies the file that the variable names, if it is set. */
  private static void read(String variable, Consumer<String> apply) {
    String path = System.getenv().getOrDefault(variable, "");
    try {
      if (!path.isEmpty()) {
        apply.accept(Files.readString(Path.of(path)).replaceFirst("^\\x{feff}", ""));
      }
    } catch (IOException error) {
      throw new IllegalArgumentException(variable + ": cannot read " + path, error);
    } catch (IllegalArgumentException error) {
      throw new IllegalArgumentException(variable + ": " + path + ": " + error.getMessage(), error);
    }
  }
}
