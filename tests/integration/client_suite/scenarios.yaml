# What every client package must do. test_scenarios.py runs each scenario with each package's driver,
# and those under Connecting with the command line's --server too.
#
# A scenario has:
#   server    Flags. `$cert`, `$key`, `$tokens` and `$socket` are files, and the certificate is its own authority.
#             `$port` is one that is free.
#   replicas  How many such servers, each behind a proxy of its own.
#   client    The driver's settings (see drivers.py). `$address` is the proxies', and `$server` the servers' own.
#             `$silent` accepts connections, and never answers.
#   named     The replicas, from 1, whose proxies are at `games.test:$port`.
#   nginx, haproxy   A rule for that program's file in deploy/. `$address` is then its own.
#   refused   Those settings must be refused, with this in the message.
#   proxied   The environment names an HTTP proxy, which must get no connection.
#   except    Packages for which the scenario has no meaning.
#   faults    One for each call that reaches the proxy, in order. `~` is none, `times` repeats one, and `forever` the last.
#               at: start (before the reply's head), end (before its status), or so many responses; 1.5 is amid the second
#               do: cut (the connection), reset, hang, fall silent (pings too), or end (with code, reason and delay_ms)
#                   or export: send a row with this row_count and no first_game, and hang
#                   or page: send HTML with this HTTP status
#                   or stop short: end with no status, as HAProxy does when a replica has gone
#               end_upload_at: the server is told that so many messages are the whole upload
#   calls     What the driver is sent. `{random: N}`, `{valley: N}`, `{sides: N}`, `{decimals: N}` and `{games: N}` are made up.
#
# A call must print what the bare stubs give, whole. Its other keys are:
#   meanwhile    What happens while the driver waits: kill, freeze, restart (after `down_for` seconds), evict, await upload,
#                rotate (the token, and restart), or move (the name to the second replica, and kill).
#   stall        The most seconds without a line after that.
#   before       What happens before the call: one of those, or start (a server at `$port`).
#   times        How often the call is made. `spread` is the least that each replica gets of those.
#   answers      What the `token` and `headers` functions give in turn. The last repeats. `asked` counts their calls.
#   sent         Some of the headers of each attempt.
#   error        The code and any reason. What was printed must be the start of the answer.
#   message      A pattern for the error's message.
#   differs      Lines of the answer, by index, that this server gives otherwise.
#   retries      The hook's `resume_after` for each retry, or `some` or `any`. Without this there must be none.
#   retried      The code and the reason that the first retry was for.
#   pauses       The least milliseconds for each. Jitter adds up to half. After 0, another replica must be next.
#   attempts     How many calls have reached the proxy.
#   seconds      The least and the most that the call takes.
#   logged       A pattern that the server's log must then have.
#   cancelled    The call must have ended at the proxy, before the client is closed.

templates:
  - &predict {method: Predict, request: {nums: [1, 5, 233, 7]}}
  - &trace {method: Trace, request: {nums: {random: 3500}}}
  - &long {method: Trace, request: {nums: {random: 400000}, evaluate: true}}
  - &solve {method: Solve, request: {nums: {random: 300000}}}
  - &overloaded {at: start, do: end, code: UNAVAILABLE, reason: OVERLOADED}
  - &breaks [{at: 1, do: end, code: UNAVAILABLE}, {at: 1, do: end, code: INTERNAL}, {at: 1, do: end, code: OK}]
  - &tls [--tls-cert, $cert, --tls-key, $key]

Connecting:
  to an http URL:
    client: {address: "http://$address/"}
    calls: [*predict]
  over a Unix socket:
    server: [--listen, "unix:$socket"]
    client: {address: "unix:$socket"}
    calls: [*predict, *trace]
  to an IPv6 address:
    server: [--listen, "[::1]:$port"]
    client: {address: "[::1]:$port"}
    calls: [*predict]
  with TLS, by naming an authority:
    server: *tls
    client: {address: $server, ca: $cert}
    calls: [*predict, *trace]
  with a client certificate:
    server: &mutual [--tls-cert, $cert, --tls-key, $key, --tls-client-ca, $cert]
    client: {address: "https://$server", ca: $cert, cert: $cert, key: $key}
    calls: [*predict]
  without the client certificate that is wanted:
    server: *mutual
    client: {address: "https://$server", ca: $cert}
    calls: [{<<: *predict, error: UNAVAILABLE}]
  to a server whose authority is not trusted:
    server: *tls
    client: {address: "https://$server"}
    calls: [{<<: *predict, error: UNAVAILABLE, message: "(?i)certificat"}]
  with a token, for every kind of call:
    server: &tokens [--token-file, $tokens]
    client: {token: a-token-for-tests}
    calls: [*predict, *trace, *solve]
  with a wrong token:
    server: *tokens
    client: {token: mistaken}
    calls:
      - {<<: *predict, error: UNAUTHENTICATED INVALID_TOKEN}
      - {<<: *trace, error: UNAUTHENTICATED INVALID_TOKEN}
      - {<<: *solve, error: UNAUTHENTICATED INVALID_TOKEN, attempts: 3}
  with no token, though the environment names one:
    server: *tokens
    calls: [{<<: *predict, error: UNAUTHENTICATED INVALID_TOKEN}]
  over the caller's own channel:
    server: *tokens
    client: {wrap: true, token: a-token-for-tests}
    faults: *breaks
    calls: [{<<: *trace, retries: [1000, 2000, 3000]}]
  to a server that falls silent:
    slow: true
    faults: [{at: 1, do: fall silent}]
    calls: [{<<: *trace, retries: some, seconds: [10, 40]}]
  to an address with no port: {client: {address: localhost}, refused: is none of HOST:PORT}
  to a port that is too high: {client: {address: "localhost:65536"}, refused: is none of HOST:PORT}
  to a path with no scheme: {client: {address: "localhost:1/api"}, refused: is none of HOST:PORT}
  to a list with a gap: {client: {address: "localhost:1,,localhost:2"}, refused: is none of HOST:PORT}
  to a list with a password: {client: {address: "localhost:1,http://user:12,secret@localhost"}, refused: is none of HOST:PORT}
  to a list with a token in the clear: {client: {address: "localhost:1,0.0.0.0:1", token: secret}, refused: in the clear}
  to a list of which only the last answers:
    client: {address: "$silent, 127.0.0.1:$port, http://$address"}
    calls: [{<<: *predict, seconds: [0, 8], times: 5}, {<<: *solve, source: once}, {method: Close}]
  to a list of which none is there:
    client: {address: "127.0.0.1:$port,127.0.0.2:$port"}
    calls: [{<<: *predict, error: UNAVAILABLE, message: "(?i)refused", seconds: [0, 8]}]
  to a server that never answers:
    slow: true
    client: {address: $silent}
    calls: [{<<: *predict, error: UNAVAILABLE, seconds: [9, 25]}]
  to a list of which none answers:
    slow: true
    client: {address: "$silent,127.0.0.1:$port"}
    calls: [{<<: *predict, error: UNAVAILABLE, seconds: [0, 15]}]
  to a name as gRPC writes it, with no look-up of a TXT record:
    named: [1]
    client: {address: "dns:///games.test:$port"}
    calls: [{<<: *predict, seconds: [0, 8]}]
  under a path of nginx:
    nginx: "client_max_body_size 0; rewrite ^/games/v1(/.*)$ $1 last; return 404;"
    client: {address: "http://$address/games/v1/"}
    calls: [*predict, *trace, *solve]
  under a path of HAProxy:
    haproxy: |
      http-request deny deny_status 404 unless { path_beg /games/ }
      http-request replace-path ^/games(/.*) \1
    client: {address: "http://$address/games,http://$address/games"}
    calls: [*predict, *trace, *solve]
  with a TLS server name:
    server: [--listen, "127.0.0.2:$port", --tls-cert, $cert, --tls-key, $key]
    client: {address: "127.0.0.2:$port", ca: $cert, serverName: games.test}
    calls: [*predict, *trace]
  with a TLS server name, over a Unix socket:
    server: [--listen, "unix:$socket", --tls-cert, $cert, --tls-key, $key]
    client: {address: "unix:$socket", ca: $cert, serverName: games.test}
    calls: [*predict]
  with a TLS server name that the certificate lacks:
    server: *tls
    client: {address: $server, ca: $cert, serverName: other.test}
    calls: [{<<: *predict, error: UNAVAILABLE}]
  with a TLS server name that has a port: {client: {ca: $cert, serverName: "games.test:1"}, refused: must be a host's name}
  with headers:
    client: {headers: {X-Team: replays, x-empty: ""}}
    calls: [{<<: *predict, sent: [{x-team: replays, x-empty: ""}]}]
  with a space in a header's name: {client: {headers: {"x team": secret}}, refused: header's name must be}
  with a header that is not ASCII: {client: {headers: {x-team: "secret é"}}, refused: x-team must be ASCII}
  with a header that starts another: {client: {headers: {x-team: "secret\r\nx: y"}}, refused: x-team must be ASCII}
  with a header of HTTP/1: {client: {headers: {Connection: close}}, refused: is reserved}
  with a header of gRPC: {client: {headers: {grpc-timeout: 1S}}, refused: is reserved}
  with authorization in the clear: {client: {address: "0.0.0.0:1", headers: {authorization: secret}}, refused: in the clear}
  with a function for the token, in the clear: {client: {address: "0.0.0.0:1", askToken: true}, refused: in the clear}
  to a URL with a password: {client: {address: "http://user:secret@localhost:1"}, refused: is none of HOST:PORT}
  to an address with a password: {client: {address: "user:secret@localhost:1"}, refused: is none of HOST:PORT}
  to a URL with a query: {client: {address: "http://localhost?key=secret"}, refused: is none of HOST:PORT}
  to a URL with a fragment: {client: {address: "http://localhost:1#secret"}, refused: is none of HOST:PORT}
  with a token in the clear: {client: {address: "games.invalid:50051", token: secret}, refused: in the clear}
  with a token for a name that starts like loopback:
    client: {address: "127.0.0.1.invalid:50051", token: secret}
    refused: in the clear
  # To a client, 0.0.0.0 is not loopback, though a connection to it stays on this machine.
  with a token for an address that is not loopback:
    client: {address: "0.0.0.0:$port", token: secret}
    refused: in the clear
  with a token in the clear that http allows:
    client: {address: "http://0.0.0.0:$port", token: secret}
    calls: [{<<: *predict, error: UNAVAILABLE}]
  with a token and TLS:
    client: {address: "0.0.0.0:$port", token: secret, ca: $cert}
    calls: [{<<: *predict, error: UNAVAILABLE}]
  with a token over a Unix socket:
    server: [--listen, "unix:$socket", --token-file, $tokens]
    client: {address: "unix:$socket", token: a-token-for-tests}
    calls: [*predict]
  to loopback, past an HTTP proxy:
    proxied: true
    calls: [*predict]
  to localhost with a token, past an HTTP proxy:
    proxied: true
    server: [--listen, "localhost:$port", --token-file, $tokens]
    client: {address: "LocalHost:$port", token: a-token-for-tests}
    calls: [*predict]
  by another protocol: {client: {address: "ftp://localhost:1"}, refused: is none of HOST:PORT}
  with TLS options and http: {client: {address: "http://localhost:1", ca: $cert}, refused: "need https://"}
  with TLS options and a channel: {client: {wrap: true, ca: $cert}, refused: takes no TLS options}
  with a line break in the token: {client: {token: "secret\n"}, refused: visible ASCII}

Replicas:
  take turns:
    slow: true
    replicas: 3
    calls: [{<<: *predict, times: 3000, spread: 800}]
  take turns behind one name:
    replicas: 3
    named: [1, 2, 3]
    client: {address: "games.test:$port"}
    calls: [{<<: *predict, times: 300, spread: 80}]
  get a failed attempt at once, and a pause only when all have failed:
    replicas: 3
    faults: &five_failures [{times: 60}, {<<: *overloaded, times: 4}, {at: start, do: cut}]
    calls: &fail_over [{<<: *predict, times: 60, spread: 1}, {<<: *predict, retries: [0, 0, 0, 0, 0], pauses: [0, 0, 250, 0, 0]}]
  do so behind one name:
    replicas: 3
    named: [1, 2, 3]
    client: {address: "games.test:$port"}
    faults: *five_failures
    calls: *fail_over
  are all tried before one that has never answered is an error:
    replicas: 2
    faults: [{<<: &gateway {at: start, do: page, status: 502}, times: 3}]
    calls: [{<<: *predict, error: UNAVAILABLE, retries: [0], attempts: 2}, {<<: *predict, retries: [0], attempts: 4}]
  are left out once they have gone, even by a call that cannot be repeated:
    replicas: 2
    client: {address: $server}
    calls: [{<<: *predict, times: 10}, {<<: *trace, before: kill, retries: any}, {<<: *solve, source: once, times: 2}]
  are looked up again after a failure:
    replicas: 2
    named: [1]
    client: {address: "games.test:$port"}
    calls: [{<<: *long, waitAt: [10], meanwhile: move, retries: some, stall: 10}]
  go on with 2 million moves within a second of a kill:
    slow: true
    replicas: 2
    client: {address: "$silent,$server"}
    calls: [&two_million {method: Trace, request: {nums: {random: 2000000}}, waitAt: [500000], meanwhile: kill, retries: some, stall: 1}]
  # That is 20 s, and then the game is sent and solved again.
  go on with 2 million moves within the keepalive's time of a freeze:
    slow: true
    replicas: 2
    client: {address: "$silent,$server"}
    calls: [{<<: *two_million, meanwhile: freeze, stall: 22}]

A function for the token:
  is asked before each attempt:
    client: {askToken: true}
    faults: [*overloaded]
    calls: [{<<: *predict, answers: {token: [one, two]}, retries: [0], sent: [{authorization: Bearer one}, {authorization: Bearer two}]}]
  is asked once more after a refusal, and the call repeated if the token has changed:
    server: *tokens
    client: {askToken: true}
    calls:
      - {<<: *predict, answers: &renewed {token: [expired, a-token-for-tests]}, asked: {token: 2}, attempts: 2}
      - {<<: *trace, answers: *renewed, asked: {token: 2}, attempts: 4}
      - {<<: *solve, answers: *renewed, asked: {token: 2}, attempts: 6}
      - {<<: *predict, answers: {token: [same]}, error: UNAUTHENTICATED INVALID_TOKEN, asked: {token: 2}, attempts: 7}
      - {<<: *predict, answers: {token: [a, b, c]}, error: UNAUTHENTICATED INVALID_TOKEN, asked: {token: 2}, attempts: 9}
      - {<<: *solve, source: once, answers: *renewed, error: UNAUTHENTICATED INVALID_TOKEN, attempts: 10}
  outlasts a rotation amid a stream and a restart:
    server: *tokens
    client: {askToken: true}
    calls:
      - {<<: *long, waitAt: [10], meanwhile: rotate, answers: {token: [a-token-for-tests, a-token-for-tests, the-next-token]}, retries: some}
      - {<<: *predict, answers: {token: [a-token-for-tests, the-next-token]}}
  fails the call with its own failure, or a bad token:
    client: {askToken: true}
    faults: [~, {at: 1, do: end, code: UNAVAILABLE}]
    calls:
      - {<<: *predict, answers: {token: [one]}}
      - {<<: *trace, answers: {token: [one, ~]}, error: raised, retries: [1000], asked: {token: 2}}
      - {<<: *predict, answers: &failing {token: [~]}, error: raised, asked: {token: 1}}
      - {<<: *solve, answers: *failing, error: raised}
      - {<<: *solve, source: once, answers: *failing, error: raised}
      - {method: Export, request: {}, answers: *failing, error: raised}
      - {<<: *predict, answers: {token: ["secret\n"]}, error: refused, message: visible ASCII, attempts: 2}

Headers:
  of a call replace the client's, for that call alone:
    client: {headers: {x-team: replays, x-request-id: none}}
    faults: [{at: 1, do: end, code: UNAVAILABLE}]
    calls:
      - {<<: *trace, headers: &id {x-request-id: "7"}, retries: [1000], sent: [&both {x-team: replays, x-request-id: "7"}, *both]}
      - {<<: *solve, headers: *id, sent: [*both]}
      - {method: Export, request: {}, headers: *id, sent: [*both]}
      - {<<: *predict, sent: [{x-team: replays, x-request-id: none}]}
      - {<<: *predict, headers: {x-request-id: "secret\n"}, error: refused, message: must be ASCII, attempts: 5}
  of a call do not take authorization in the clear:
    server: [--listen, "127.0.0.1:$port"]
    client: {address: "0.0.0.0:$port"}
    calls: [{<<: *predict, headers: {authorization: secret}, error: refused, message: in the clear}]
  come from a function before each attempt:
    client: {askHeaders: true, wrap: true}
    faults: [*overloaded]
    calls:
      - {<<: *predict, answers: {headers: &spans [{traceparent: one}, {traceparent: two}]}, retries: [0], sent: *spans}
      - {<<: *predict, answers: {headers: [{te: secret}]}, error: refused, message: is reserved, attempts: 2}

An HTTP status:
  maps as gRPC's documents say, and is retried only if it may pass:
    faults: [~, {<<: *gateway, status: 400}, {<<: *gateway, status: 401}, {<<: *gateway, status: 403}, {<<: *gateway, status: 404},
      {<<: *gateway, status: 302}, {<<: *gateway, status: 429}, ~, {<<: *gateway, status: 503}, ~, {<<: *gateway, status: 500}]
    calls:
      - *predict
      - {<<: *predict, error: INTERNAL}
      - {<<: *trace, error: UNAUTHENTICATED}
      - {<<: *predict, error: PERMISSION_DENIED}
      - {<<: *trace, error: UNIMPLEMENTED}
      - {<<: *predict, error: UNKNOWN}
      - {<<: *predict, retries: [0], retried: UNAVAILABLE}
      - {<<: *trace, retries: [0], retried: UNAVAILABLE}
      - {<<: *predict, retries: [0], retried: UNKNOWN}
  of 200 with a page fails at once:
    faults: [~, {<<: *gateway, status: 200}, forever]
    calls: [*predict, {<<: *predict, error: UNKNOWN}, {<<: *trace, error: UNKNOWN}]
  that gRPC loses is asked for again:
    except: [typescript, go, java, rust]
    # grpcio always loses a 200.
    faults: [~, &page {<<: *gateway, status: 200}, {<<: *gateway, status: 403}, *page, {<<: *gateway, status: 413}, *page]
    calls:
      - *predict
      - {<<: *trace, error: PERMISSION_DENIED}
      - {<<: *solve, error: RESOURCE_EXHAUSTED REQUEST_TOO_LARGE}
      - {<<: *trace, retries: [0], retried: UNKNOWN}
  for the health check alone does not keep calls from a proxy:
    haproxy: http-request deny deny_status 503 if { path_beg /grpc.health }
    client: {address: "$address,$address"}
    calls: [*predict]
  from nginx:
    nginx: "if ($http_x_status = 401) { return 401; } if ($http_x_status = 429) { return 429; }"
    client: {retryForMs: 400}
    calls: &statuses
      - {<<: *predict, headers: {x-status: "429"}, error: UNAVAILABLE, message: "429"}
      - *predict
      - {<<: *trace, headers: {x-status: "429"}, error: UNAVAILABLE, message: "429", retries: some}
      - {<<: *predict, headers: {x-status: "401"}, error: UNAUTHENTICATED, message: "401"}
  from HAProxy:
    haproxy: |
      http-request deny deny_status 401 if { hdr(x-status) 401 }
      http-request deny deny_status 429 if { hdr(x-status) 429 }
    client: {retryForMs: 400}
    calls: *statuses
  of 413 from nginx halves a batch, and fails any other call at once:
    nginx: "client_max_body_size 8k;"
    calls: &too_large
      - {method: BatchPredict, request: {games: {games: 3000}}}
      - {method: Export, request: {games: {games: 3000}}}
      - {<<: *long, error: RESOURCE_EXHAUSTED REQUEST_TOO_LARGE, message: HTTP 413}
      - {<<: *solve, error: RESOURCE_EXHAUSTED REQUEST_TOO_LARGE, message: HTTP 413}
      - {method: Predict, request: {nums: {random: 3500}}, error: RESOURCE_EXHAUSTED REQUEST_TOO_LARGE}
  of 413 from HAProxy does the same:
    haproxy: |
      http-request wait-for-body time 10s at-least 8200
      http-request deny deny_status 413 if { req.body_len gt 8192 }
    calls: *too_large

Calls:
  of every RPC, with every option:
    calls:
      - {method: Predict, request: {nums: [1, 5, 233, 7], played: [SIDE_RIGHT], algorithm: ALGORITHM_TABLE}}
      - {method: Predict, request: {nums: {random: 25}, algorithm: ALGORITHM_MINIMAX}, error: INVALID_ARGUMENT TOO_LARGE_FOR_ALGORITHM}
      - {method: Explain, request: {nums: {random: 500}}}
      - {method: ChooseMove, request: {nums: {random: 12}, played: {sides: 3}, level: LEVEL_BEGINNER, seed: 18446744073709551615}}
      - {method: Deal, request: {length: 9, maxValue: 20, difficulty: DIFFICULTY_HARD, seed: 9007199254740993}}
      - {method: Trace, request: {nums: {random: 12}, played: {sides: 3}, evaluate: true, resumeAfterPly: 5}}
      - {method: TraceDecimal, request: {nums: {decimals: 12}, played: {sides: 3}, resumeAfterPly: 5}}
      - {method: TraceDecimal, request: {nums: ["1.50", "2.25", "9.99", "1e-1", "123456789012345678901234567890"]}}
      - {method: TraceDecimal, request: {nums: ["1e37", "0.1"]}, error: OUT_OF_RANGE SCORE_OVERFLOW}
      - {method: Review, request: {nums: {random: 12}, played: {sides: 9}, resumeAfterPly: 5}}
      - {method: Review, request: {nums: {random: 12}, played: {sides: 9}, summaryOnly: true}}
      - {method: TraceVariant, request: {nums: {random: 12}, shape: SHAPE_CIRCLE, playerTwo: STRATEGY_GREEDY, resumeAfterPly: 5}}
      - {method: TraceVariant, request: {nums: {random: 12}, playerOne: STRATEGY_GREEDY, outcomeOnly: true}}
      - {method: BatchPredict, request: {games: &few [{nums: [1, 5, 2], played: [SIDE_RIGHT]}, {}, {nums: [4]}]}}
      - {method: Export, request: {games: *few}}
      - {method: Export, request: {games: *few, content: CONTENT_EVALUATED_LINE}}
      - {method: Export, request: {games: *few, content: CONTENT_REVIEW}}
      - {method: Solve, request: {decimalNums: ["1.50", "2.25", "9.99", "1e-1"]}}
  with no numbers or games:
    calls:
      - {method: Predict, request: {}}
      - {method: Trace, request: {}}
      - {method: TraceDecimal, request: {}}
      - {method: Solve, request: {}}
      - {method: BatchPredict, request: {}}
      - {method: Export, request: {}}
  with figures past 2^53:
    calls:
      - {method: Predict, request: {nums: &large [9007199254740993, -9007199254740995, 4611686018427387905]}}
      - {method: Trace, request: {nums: *large, evaluate: true}}
      - {method: Export, request: {games: [{nums: *large}]}}
      - {method: Solve, request: {nums: [9223372036854775807, -9223372036854775808, 9223372036854775807]}}

Streams:
  are lazy, so the moves before a hang are handed over:
    faults: [{at: 1, do: hang}]
    calls: [{<<: *trace, leaveAt: 1000, cancelled: true}]
  end on the server when the loop is left, and leave nothing behind:
    calls:
      - {<<: *long, leaveAt: 10, cancelled: true, logged: 'method="Trace" code="Canceled"'}
      - {method: Close}
  go on in a second loop:
    calls:
      - {<<: *trace, leaveAt: 10, again: true}
      - {method: Export, request: {games: {games: 9000}}, leaveAt: 1, again: true}
  give each move once to two threads:
    # Only one task can borrow a Rust stream.
    except: [rust]
    calls: [{method: Trace, request: {nums: {random: 60000}}, shared: true}, *predict]
  that are unread delay no other call:
    calls: [&unread {<<: *long, unread: true}, *unread, *unread, *unread, *trace]
  that are unread delay no other call, however many:
    client: {address: $server}
    calls: &many_unread [{method: Trace, request: {nums: {random: 1001}}, unread: true, times: 300}, {<<: *trace, seconds: [0, 10]}]
  that are unread delay no other call through HAProxy:
    haproxy: "# As it is."
    calls: *many_unread
  that are unread and too long to be buffered delay no other call:
    slow: true
    server: [--memory-budget, 4GiB]
    client: {address: $server}
    calls: [{method: Trace, request: {nums: {random: 100000}, evaluate: true}, unread: true, times: 135}, {<<: *trace, seconds: [0, 10]}]
  are not cancelled when they are read to the end:
    server: [--log-level, debug]
    calls:
      - {<<: *trace, logged: 'method="Trace" code="OK"'}
      - {<<: *solve, logged: 'method="Solve" code="OK"'}
      - {method: Close}

Resuming:
  a trace after UNAVAILABLE, a reset's code and an end with OK:
    # Each pause is as long as this, so only progress keeps the stream alive.
    client: &brief {retryForMs: 50}
    faults: *breaks
    calls: [{<<: *trace, retries: [1000, 2000, 3000], attempts: 4}]
  a review after the same:
    client: *brief
    faults: *breaks
    calls: [{method: Review, request: {nums: {random: 3500}, played: {sides: 3400}}, retries: [1000, 2000, 3000]}]
  decimals after the same:
    client: *brief
    faults: *breaks
    calls: [{method: TraceDecimal, request: {nums: {decimals: 3500}, played: {sides: 7}}, retries: [1007, 2007, 3007]}]
  a variant after the same:
    client: *brief
    faults: *breaks
    calls: [{method: TraceVariant, request: {nums: {random: 3500}, shape: SHAPE_CIRCLE}, retries: [1000, 2000, 3000]}]
  a trace that starts after played moves:
    faults: *breaks
    calls: [{method: Trace, request: {nums: {random: 3500}, played: {sides: 7}}, retries: [1007, 2007, 3007]}]
  after an end with no status:
    faults: [{at: 1, do: stop short}]
    calls: [{<<: *trace, retries: some, attempts: 2}]
  after each kind of reset:
    faults: [{at: 1, do: reset, code: CANCEL}, {at: 0.5, do: reset, code: INTERNAL_ERROR}, {at: 1, do: reset, code: NO_ERROR}]
    calls: [{<<: *trace, retries: some, attempts: 4}]
  after a cut before the reply's head:
    faults: [~, {at: start, do: cut}, ~, {at: start, do: cut}]
    calls: [*predict, {<<: *trace, retries: some}, {<<: *predict, retries: some, attempts: 5}]
  after a cut before a new client's first response:
    faults: [{at: 0, do: cut}]
    calls: [{<<: *trace, retries: some, attempts: 2}]
  after a cut inside a message:
    faults: [{at: 1.5, do: cut}, ~, {at: 0.5, do: cut}]
    calls: [{<<: *trace, retries: some}, {<<: *predict, retries: some, attempts: 4}]
  after a cut between the last move and the status:
    # A transport may drop what it has not handed over.
    faults: [{at: end, do: cut}]
    calls: [{<<: *trace, retries: any}]
  is not needed after the last move, whatever the status:
    faults: [{at: end, do: end, code: UNAVAILABLE}, forever]
    calls: [*trace, {<<: *solve, source: once}, {method: Export, request: {games: *few}, attempts: 3}]
  an export, within one game and within a later part:
    faults: [{at: 1, do: end, code: OK}, {at: 1.5, do: cut}, ~, ~, {at: 1, do: end, code: UNAVAILABLE}]
    calls:
      - {method: Export, request: {games: [{nums: [3]}, {}, {nums: {random: 90000}}, {nums: [1, 2]}]}, retries: some, attempts: 3}
      - {method: Export, request: {games: {games: 19000}}, retries: some, attempts: 6}
  after a killed server:
    calls: [{<<: *long, waitAt: [10], meanwhile: restart, retries: some}]
  after a slow reader is evicted:
    server: [--memory-budget, 32MiB]
    calls: [{<<: *long, waitAt: [10], meanwhile: evict, retries: some}]
  2 million moves after a killed server and 12 s without one:
    slow: true
    client: {address: $server}
    calls: [{method: Trace, request: {nums: {random: 2000000}}, waitAt: [500000], meanwhile: restart, down_for: 12, retries: some, seconds: [12, 50]}]

Waiting:
  doubles, and is at least what OVERLOADED asks:
    faults: [*overloaded, {at: start, do: end, code: UNKNOWN}, {<<: *overloaded, delay_ms: 1300}]
    calls: [{<<: *predict, retries: [0, 0, 0], retried: UNAVAILABLE OVERLOADED, pauses: [250, 500, 1300]}]
  ends when retry_for has passed:
    client: {retryForMs: 600}
    faults: [*overloaded, forever]
    calls: [{<<: *predict, error: UNAVAILABLE OVERLOADED, message: ^broken$, retries: some, seconds: [0.6, 5]}]
  ends in an outage that outlasts retry_for:
    client: {retryForMs: 600}
    calls: [{<<: *long, waitAt: [10], meanwhile: kill, error: UNAVAILABLE, retries: some, seconds: [0.6, 20]}]
  ends at once if the server asks for longer than that:
    faults: [{<<: *overloaded, delay_ms: 61000}]
    calls: [{<<: *predict, error: UNAVAILABLE OVERLOADED, seconds: [0, 10]}]
  is off with a retry_for of 0:
    client: {retryForMs: 0}
    faults: *breaks
    calls: [{<<: *trace, error: UNAVAILABLE, attempts: 1}]
  is not for a server that is not there:
    client: {address: "127.0.0.1:$port"}
    calls: [{<<: *predict, error: UNAVAILABLE, seconds: [0, 10]}]
  is not for a server that has come since:
    client: {address: "127.0.0.1:$port"}
    calls: [{<<: *predict, error: UNAVAILABLE, times: 3}, {<<: *predict, before: start}]
  is not for a proxy that has never reached a server:
    faults: [{at: start, do: end, code: UNAVAILABLE}]
    calls: [{<<: *trace, error: UNAVAILABLE, attempts: 1}]

Never retried:
  is an error with a reason, or with another code:
    faults:
      - {at: 1, do: end, code: INTERNAL, reason: SERVER_FAULT}
      - {at: 1, do: end, code: CANCELLED, reason: CANCELLED}
      - {at: 1, do: end, code: PERMISSION_DENIED}
    calls:
      - {<<: *trace, error: INTERNAL SERVER_FAULT, message: ^broken$}
      - {<<: *trace, error: CANCELLED CANCELLED}
      - {<<: *trace, error: PERMISSION_DENIED, attempts: 3}
  is a deadline, which covers all attempts:
    faults: [~, {<<: *overloaded, delay_ms: 1000}, forever]
    calls:
      - *predict
      - {<<: *predict, timeoutMs: 1900, error: DEADLINE_EXCEEDED DEADLINE_EXCEEDED, retries: [0], attempts: 3, seconds: [1.9, 5]}
  is a deadline amid a stream:
    faults: [{at: 1, do: hang}]
    calls: [{<<: *trace, timeoutMs: 1500, error: DEADLINE_EXCEEDED DEADLINE_EXCEEDED, cancelled: true, seconds: [1.4, 5]}]
  is a cancellation amid a stream:
    faults: [~, {at: 1, do: hang}]
    calls: [*predict, {<<: *trace, cancelAfterMs: 700, error: CANCELLED CANCELLED, cancelled: true, attempts: 2}]
  is a cancellation amid a pause:
    faults: [~, {<<: *overloaded, delay_ms: 30000}]
    calls: [*predict, {<<: *predict, cancelAfterMs: 700, error: CANCELLED CANCELLED, retries: [0], attempts: 2, seconds: [0, 10]}]

Many games:
  are split at 10,000, and counted over all:
    calls:
      - {method: BatchPredict, request: {games: {games: 25000}}, attempts: 3}
      - {method: Export, request: {games: {games: 25000}, content: CONTENT_RESULT}, attempts: 6}
      - {method: Export, request: {games: {games: 25000}}, attempts: 9}
  go on in the part that broke:
    faults: [~, *overloaded]
    calls: [{method: BatchPredict, request: {games: {games: 25000}}, retries: [10000], attempts: 4}]
  are exported whole, though every part is cut:
    faults: [&cut {at: 1, do: cut}, ~, {at: 1.5, do: cut}, *cut, ~, *cut, ~, *cut, ~, *cut]
    calls:
      - {method: Export, request: {games: &long_games {games: 25000, with: {9: &far {nums: {random: 30000}, played: {sides: 14000}}, 15000: *far, 24000: *far}}}, retries: some}
      - {method: Export, request: {games: *long_games, content: CONTENT_REVIEW}, retries: some}
  go on in smaller parts, if the limit is lower after a cut:
    faults: [{at: 1, do: end, code: UNAVAILABLE}, {at: start, do: end, code: RESOURCE_EXHAUSTED, reason: REQUEST_TOO_LARGE}, {at: start, do: end, code: RESOURCE_EXHAUSTED, reason: REQUEST_TOO_LARGE}]
    calls: [{method: Export, request: {games: {games: 10000, with: {9999: {nums: {random: 9000}}}}}, retries: some}]
  are split further for a lower limit on numbers:
    server: [--max-numbers, "100"]
    calls:
      - {method: Export, request: {games: {games: 90}}}
      - {method: BatchPredict, request: {games: &oversized {games: 90, with: {70: {nums: {random: 101}}}}}, differs: {70: REQUEST_TOO_LARGE}}
      - {method: Export, request: {games: *oversized}, error: RESOURCE_EXHAUSTED REQUEST_TOO_LARGE, message: '^games\[70\]: the request.*\(game 70\)$'}
  have a bad one named by its index among all:
    calls:
      - {method: BatchPredict, request: {games: &bad {games: 12000, with: {11000: {played: [SIDE_LEFT]}}}}}
      - {method: Export, request: {games: *bad, content: CONTENT_RESULT}, error: INVALID_ARGUMENT TOO_MANY_MOVES, message: '^games\[11000\]: \w[^[]*\(game 11000\)$'}
      - {method: Export, request: {games: [{played: [SIDE_LEFT]}]}, error: INVALID_ARGUMENT TOO_MANY_MOVES, message: '\(game 0\)$'}
  are not exported by a server that does not count or number the rows:
    faults: [{at: 0, do: export}, ~, {at: 0, do: export, row_count: 1}]
    calls:
      - {method: Export, request: {games: *few}, error: UNIMPLEMENTED, message: upgrade the server, cancelled: true}
      - {method: Export, request: {games: {games: 10002}, content: CONTENT_RESULT}, error: UNIMPLEMENTED, message: upgrade the server, attempts: 3}

Solve:
  cuts any numbers into messages, and gathers the runs of several responses:
    calls:
      - {<<: *solve, source: once}
      - {method: Solve, request: {decimalNums: {decimals: 40000}}}
      - {method: Solve, request: {nums: {valley: 300000}}}
  is repeated only if its numbers can be read again:
    faults: [*overloaded, {at: 0.5, do: cut}, ~, *overloaded]
    calls:
      - {<<: *solve, retries: some, attempts: 3}
      - {<<: *solve, source: once, error: UNAVAILABLE OVERLOADED, attempts: 4}
  raises the failure of its numbers:
    calls: [{<<: *solve, source: fail, meanwhile: await upload, error: raised, cancelled: true, attempts: 1}]
  gives no answer once it is cancelled:
    calls: [{<<: *solve, source: cancel, meanwhile: await upload, error: CANCELLED CANCELLED, cancelled: true, attempts: 1}]
  takes no answer for a part of the upload:
    faults: [{end_upload_at: 1}, ~, {end_upload_at: 1}]
    calls:
      - {<<: *solve, retries: [0], attempts: 2}
      - {<<: *solve, source: once, error: UNAVAILABLE, message: only a part, attempts: 3}

Errors:
  have the server's code, reason and message:
    calls:
      - {method: Predict, request: &overflow {nums: [9223372036854775807, 1]}, error: OUT_OF_RANGE SCORE_OVERFLOW, message: "(?i)solve takes? larger"}
      - {method: Trace, request: {<<: *overflow, evaluate: true}, error: OUT_OF_RANGE SCORE_OVERFLOW}
      - {method: Deal, request: {length: 7}, error: INVALID_ARGUMENT INVALID_DEAL}
