import json
import os
import select
import ssl
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise, repeat
from typing import NamedTuple

import pytest

import documented
import replays
from gameanalyzer.relay import deliver
from support import Server, address_of, listener, numbers, until

NUMS = numbers(2_500)


class Post(NamedTuple):
    key: str
    body: dict
    time: float


class Handler(BaseHTTPRequestHandler):
    """Gives each post the next of the server's `answers`. The status None drops the connection."""

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(size)) < size:
            return
        assert self.headers["Content-Type"] == "application/json"
        post = Post(self.headers["Idempotency-Key"], json.loads(body), time.time())
        self.server.posts.append(post)
        status, headers = next(self.server.answers, (204, {}))
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value() if callable(value) else value)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hook:
        hook.posts, hook.answers = [], iter([])
        hook.url = f"http://127.0.0.1:{hook.server_port}/a-secret"
        threading.Thread(target=hook.serve_forever, args=[0.01], daemon=True).start()
        yield hook
        hook.shutdown()


@pytest.fixture
def relay(spawn, hook, shared_server):
    def start(nums, *options, address=shared_server.address, env=None):
        command = [*documented.relay("Webhook"), "--webhook", hook.url, "--server", address]
        return replays.start(spawn, [*command, *map(str, options)], nums, env=env)

    return start


def spans(posts):
    return [(it.body["moves"][0]["ply"], it.body["moves"][-1]["ply"]) for it in posts]


def test_the_body_is_what_the_page_shows(hook, relay):
    assert relay(["9.99", "0.10"]).finish() == 0
    shown = json.loads(documented.block("Webhook", "json", "relay"))
    assert [it.body for it in hook.posts] == [shown]


def test_posts_are_in_order_and_keyed_by_their_moves(hook, relay, shared_server):
    for options in [[], ["--resume-after-ply", 700], ["--resume-after-ply", 2_500]]:
        assert relay(NUMS, *options).finish() == 0
    assert relay([*NUMS[1:], 0]).finish() == 0
    whole, resumed, other = hook.posts[:3], hook.posts[3:6], hook.posts[6:]
    moves = shared_server.moves(NUMS)
    assert [it.body for it in whole] == [
        {
            "game": "demo",
            "outcome": replays.outcome(moves),
            "moves": [*map(replays.fields, moves[start : start + 1_000])],
            "remaining": max(0, 1_500 - start),
        }
        for start in [0, 1_000, 2_000]
    ]
    assert spans(resumed) == [(701, 1_000), (1_001, 2_000), (2_001, 2_500)]
    assert [it[:2] for it in resumed[1:]] == [it[:2] for it in whole[1:]]
    assert len({it.key for it in [*whole, resumed[0], *other]}) == 7


def test_what_may_pass_is_retried_no_sooner_than_asked(hook, relay):
    later = {"Retry-After": lambda: formatdate(time.time() + 2, usegmt=True)}
    failures = [(429, {"Retry-After": "1"}), (503, later), (None, {}), (500, {"Retry-After": "x"})]
    hook.answers = iter(failures)
    process = relay([1, 5, 2])
    assert process.finish() == 0, process.err.all
    assert len({it.key for it in hook.posts}) == 1
    pauses = [other.time - one.time for one, other in pairwise(hook.posts)]
    assert len(pauses) == 4
    assert min(pauses[:2]) >= 1


@pytest.mark.parametrize(
    ("status", "headers", "options"),
    [
        (400, {}, []),
        (408, {}, []),
        (302, {"Location": "/elsewhere"}, []),
        (307, {"Location": "/elsewhere"}, []),
        (429, {"Retry-After": "9" * 400}, []),
        (503, {}, ["--retry-for", 0]),
    ],
)
def test_a_failure_stops_it_and_tells_where_to_go_on(hook, relay, status, headers, options):
    hook.answers = iter([(200, {}), (status, headers)])
    process = relay(NUMS, *options)
    assert process.finish() == 1
    assert process.err.all[-2].startswith(f"error: the webhook answered {status}")
    assert "secret" not in " ".join(process.err.all)
    assert relay(NUMS, *process.err.all[-1].split()[-2:]).finish() == 0
    assert spans(hook.posts) == [(1, 1_000), (1_001, 2_000), (1_001, 2_000), (2_001, 2_500)]


def test_a_signal_tells_where_to_go_on(hook, relay):
    hook.answers = iter([(200, {}), *repeat((503, {"Retry-After": "60"}), 2)])
    process = relay(NUMS)
    process.err.expect("trying again")
    process.terminate()
    assert process.finish() == 1
    assert process.err.all[-1].endswith("--resume-after-ply 1000")


def test_each_move_arrives_though_relay_and_server_are_killed(spawn, hook, relay):
    def arrived():
        return max([0, *(last for _, last in spans(hook.posts))])

    def start(address):
        # As a receiver would that had not yet stored its last post.
        ply = max(0, arrived() - 1_000) if len(starts) % 2 else arrived()
        starts.append(ply)
        return relay(replays.WIDE, "--resume-after-ply", ply, address=address)

    starts = []
    moves = replays.kill_at_random(spawn, start, arrived)
    bodies = {it.key: it.body for it in hook.posts}
    assert all(bodies[it.key] == it.body for it in hook.posts)
    assert [move for it in bodies.values() for move in it["moves"]] == [*map(replays.fields, moves)]


def test_loopback_is_not_proxied(hook, relay):
    with listener() as proxy:
        env = {key: it for key, it in os.environ.items() if not key.lower().endswith("_proxy")}
        assert relay([1], env=env | {"http_proxy": f"http://{address_of(proxy)}"}).finish() == 0
        assert (len(hook.posts), select.select([proxy], [], [], 0)[0]) == (1, [])


def test_https_trusts_only_the_system_s_authorities(hook, relay, credentials):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(credentials["cert"], credentials["key"])
    hook.socket = context.wrap_socket(hook.socket, server_side=True)
    hook.url = hook.url.replace("http:", "https:")
    process = relay([1])
    assert (process.finish(), hook.posts) == (1, [])
    assert process.err.all[-2].startswith("error: the webhook is not trusted")
    assert relay([1], env=os.environ | {"SSL_CERT_FILE": credentials["cert"]}).finish() == 0
    until(lambda: hook.posts)


@pytest.mark.parametrize(
    "url",
    ["file:///a-secret", "http://u:secret@127.0.0.1/", "http://127.0.0.1:secret", "", "secret"],
)
def test_a_bad_url_is_refused_and_not_shown(hook, relay, url):
    hook.url = url
    process = relay([1])
    assert process.finish() == 1
    assert process.err.all == [
        "error: --webhook must be an http:// or https:// URL in ASCII, with no user"
    ]


def test_it_shows_the_server_a_certificate_and_a_token(spawn, hook, relay, credentials):
    cert, key, tokens = credentials.values()
    flags = ["--tls-cert", cert, "--tls-key", key, "--token-file", tokens]
    server = Server(spawn, flags=[*flags, "--tls-client-ca", cert])
    process = relay([1], *flags, "--tls-ca", cert, address=server.address)
    assert (process.finish(), len(hook.posts)) == (0, 1), process.err.all


def test_a_sink_of_one_s_own_needs_no_server():
    class Sink(list):
        send = list.append

        def last_ply(self, _):
            return 1

    deliver(iter([9.99, 5, "0.10"]), sink := Sink())
    assert [([it["value"] for it in sink[0].moves], batch.remaining) for batch in sink] == [
        (["5", "0.1"], 0)
    ]
