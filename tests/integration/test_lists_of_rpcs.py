"""Holds the files that must name RPCs to the .proto."""

import re
from pathlib import Path

from gameanalyzer.v1.game_analyzer_pb2 import DESCRIPTOR

ROOT = Path(__file__).resolve().parents[2]
METHODS = DESCRIPTOR.services_by_name["GameAnalyzer"].methods


def test_haproxy_gives_every_stream_a_connection_of_its_own():
    rule = re.search(r"streams if { path_end (.*) }", (ROOT / "deploy/haproxy.cfg").read_text())
    assert set(rule[1].split()) == {f"/{it.name}" for it in METHODS if it.server_streaming}


def test_the_json_fuzzer_respells_every_request():
    arms = re.findall(r'"(\w+)" => respell::<proto::(\w+)>', (ROOT / "fuzz/json.rs").read_text())
    assert dict(arms) == {it.name: it.input_type.name for it in METHODS}
