package io.gameanalyzer;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** What may be sent as a token or a header. No error repeats a value, which may be a secret. */
final class Headers {
  static final String AUTHORIZATION = "authorization";

  private static final Pattern TOKEN = Pattern.compile("[!-~]+");
  private static final Pattern NAME = Pattern.compile("[\\w.-]+");
  private static final Pattern VALUE = Pattern.compile("([!-~]([ -~]*[!-~])?)?");
  private static final Pattern RESERVED = Pattern.compile(
      "grpc-.*|.*-bin|content-(type|length)|te|host|user-agent"
          + "|(proxy-)?connection|keep-alive|transfer-encoding|upgrade");

  private Headers() {}

  static String bearer(String token) {
    if (token == null || !TOKEN.matcher(token).matches()) {
      throw new IllegalArgumentException(
          "a token must be visible ASCII, with no space or line break");
    }
    return "Bearer " + token;
  }

  /** A copy, with the names in lower case. */
  static Map<String, String> checked(Map<String, String> headers) {
    var all = new HashMap<String, String>();
    headers.forEach((given, value) -> {
      if (!NAME.matcher(given).matches()) {
        throw new IllegalArgumentException(
            "a header's name must be letters, digits, and any of - _ .");
      }
      String name = given.toLowerCase(Locale.ROOT);
      if (RESERVED.matcher(name).matches()) {
        throw new IllegalArgumentException(
            "the header " + name + " is reserved for gRPC and HTTP/2");
      }
      if (value == null || !VALUE.matcher(value).matches()) {
        throw new IllegalArgumentException(
            "the header " + name + " must be ASCII text, with no space at its ends");
      }
      all.put(name, value);
    });
    return all;
  }

  static IllegalArgumentException inTheClear() {
    return new IllegalArgumentException("the token would go in the clear; "
        + "use TLS, or begin the address with http:// to allow that");
  }
}
