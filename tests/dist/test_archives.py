"""The program for each platform: aarch64 under QEMU, and Windows under Wine."""

import os
import random
import re
import signal
from functools import partial

import grpc
import pytest

from artifacts import ARM, DIST, QEMU, VERSION, WINDOWS, X86, output
from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, Server, numbers, until

# Windows 10 has this function, which Rust needs, and Wine 8 lacks it.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE to, SIZE_T length) {
    return SystemFunction036(to, length);
}
"""


@pytest.fixture(scope="module")
def programs(unpacked, tmp_path_factory):
    """The command that runs each target's program."""
    library = unpacked(WINDOWS) / "bcryptprimitives.dll"
    output("x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-o", library, input=PROCESS_PRNG)
    wine = ["env", f"WINEPREFIX={tmp_path_factory.mktemp('wine')}", "WINEDEBUG=-all"]
    # Wine would offer to download these two.
    output(*wine, "WINEDLLOVERRIDES=mscoree,mshtml=", "wine", "wineboot", "--init")
    yield {
        X86: [unpacked(X86) / "game-analyzer"],
        ARM: [*QEMU, unpacked(ARM) / "game-analyzer"],
        WINDOWS: [*wine, "wine", unpacked(WINDOWS) / "game-analyzer.exe"],
    }
    output(*wine, "wineserver", "--wait")


def test_every_file_has_its_checksum():
    checked = re.findall(r"(.*): OK", output("sha256sum", "--check", "SHA256SUMS", cwd=DIST))
    assert {*checked, "SHA256SUMS"} == {*os.listdir(DIST)}


@pytest.mark.parametrize("target", [X86, ARM, WINDOWS])
def test_an_archive_has_the_program_and_what_goes_with_it(unpacked, programs, target):
    folder, proto = unpacked(target), "proto/gameanalyzer/v1/game_analyzer.proto"
    assert output(*programs[target], "--version") == f"game-analyzer {VERSION}\n"
    assert (folder / proto).read_bytes() == (ROOT / proto).read_bytes()
    assert ["serve" in it.read_text() for it in (folder / "completions").iterdir()] == [True] * 4
    notices = (folder / "NOTICE.txt").read_text()
    for words in ["  tonic ", "  ring ", "Meta Platforms", "The NOTICE of arrow-ipc"]:
        assert words in notices


@pytest.mark.parametrize("target", [X86, ARM])
def test_linux_needs_only_glibc_2_28(unpacked, target):
    headers = output("readelf", "--dynamic", "--version-info", unpacked(target) / "game-analyzer")
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    needed = re.findall(r"NEEDED.*\[([a-z]+)", headers)
    assert {"libc"} <= {*needed} <= {"ld", "libc", "libdl", "libm", "libpthread"}


def test_windows_needs_none_of_the_compilers_libraries(unpacked):
    headers = output("x86_64-w64-mingw32-objdump", "-p", unpacked(WINDOWS) / "game-analyzer.exe")
    libraries = re.findall(r"DLL Name: (\S+)", headers)
    assert libraries
    assert [it for it in libraries if it.startswith("lib")] == []


def requests():
    """For every RPC: games with ties, with large numbers, and long enough for the vector paths."""
    generator = random.Random(1)
    for seed, count in enumerate([0, 1, 2, 9, 16, 33, 64, 500, 5_000, 100_000] * 3):
        bound = [3, 10**6, 2**62 // max(count, 1)][seed // 10]
        nums = [generator.randint(-bound, bound) for _ in range(count)]
        played = generator.choices([pb.SIDE_LEFT, pb.SIDE_RIGHT], k=count // 2)
        decimals = [f"{it}.{generator.randrange(10**9)}" for it in nums]
        games = [{"nums": nums[at : at + 5 + at % 13]} for at in range(0, min(count, 5_000), 7)]
        yield "Predict", pb.PredictRequest(nums=nums, played=played)
        yield "BatchPredict", pb.BatchPredictRequest(games=games)
        yield "Trace", pb.TraceRequest(nums=nums, evaluate=True, batch_size=1000)
        yield "TraceDecimal", pb.TraceDecimalRequest(nums=decimals, batch_size=1000)
        yield "Review", pb.ReviewRequest(nums=nums, played=played, batch_size=1000)
        yield "Explain", pb.ExplainRequest(nums=nums[:500])
        yield "Solve", [pb.SolveRequest(nums=nums), pb.SolveRequest(decimal_nums=decimals[:999])]
        for variant in [{"shape": pb.SHAPE_CIRCLE}, {"player_two": pb.STRATEGY_GREEDY}]:
            request = pb.TraceVariantRequest(nums=nums[:2_000], batch_size=1000, **variant)
            yield "TraceVariant", request
        for content in pb.Content.values():
            yield "Export", pb.ExportRequest(games=games, content=content)
        for level in pb.Level.values():
            yield "ChooseMove", pb.ChooseMoveRequest(nums=[*nums[:500], 1], level=level, seed=seed)
        for difficulty in pb.Difficulty.values():
            yield "Deal", pb.DealRequest(length=8 + seed, difficulty=difficulty, seed=seed << 58)


def answer(channel, method, request):
    call = getattr(GameAnalyzerStub(channel), method)
    reply = call(iter(request) if method == "Solve" else request, timeout=TIMEOUT)
    return list(reply) if isinstance(reply, grpc.Call) else [reply]


@pytest.mark.parametrize("target", [ARM, WINDOWS])
def test_every_rpc_answers_as_on_x86_64(spawn, server, programs, target):
    other, methods = Server(spawn, program=programs[target]), []
    with grpc.insecure_channel(server.address) as one, grpc.insecure_channel(other.address) as two:
        for method, request in requests():
            is_equal = answer(one, method, request) == answer(two, method, request)
            assert is_equal, f"call {len(methods)}, of {method}"
            methods.append(method)
    assert {*methods} == {*pb.DESCRIPTOR.services_by_name["GameAnalyzer"].methods_by_name}
    print(len(methods), "calls")


@pytest.mark.parametrize("target", [X86, ARM, WINDOWS])
def test_ctrl_c_drains(spawn, programs, target):
    server, nums = Server(spawn, program=programs[target]), numbers(300_000)
    with grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)]) as channel:
        stream = GameAnalyzerStub(channel).Trace(pb.TraceRequest(nums=nums, batch_size=1000))
        first = next(stream)
        assert server.count("grpc_server_handled_total", '"Trace"') == 0
        server.process.send_signal(signal.SIGINT)
        health = partial(channel.unary_unary("/grpc.health.v1.Health/Check"), b"", TIMEOUT)
        until(lambda: health() == b"\x08\x02")
        assert sum(len(it.moves) for it in [first, *stream]) == len(nums)
    assert server.process.finish() == 0


@pytest.mark.parametrize("target", [ARM, WINDOWS])
def test_export_replaces_a_file(programs, tmp_path, target):
    (tmp_path / "moves.csv").write_text("older\n" * 1000)
    output(*programs[target], "export", "1", "5", "2", "-o", "moves.csv", cwd=tmp_path)
    assert os.listdir(tmp_path) == ["moves.csv"]
    expected = output(*programs[X86], "export", "1", "5", "2")
    assert (tmp_path / "moves.csv").read_bytes() == expected.encode()
