"""The client packages' part in the soak of benches/load: each calls every RPC until the input ends.

The server may be restarted meanwhile. Every call must still give the answer that the bare stubs
got at the start.
"""

import json
import random
import subprocess
import sys
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import grpc
from google.protobuf.json_format import ParseDict

import answers
import drivers
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import Process, numbers


def calls(stub):
    for count in [3, 500, 20_000, 100_000]:
        nums = numbers(count)
        games = [{"nums": nums[start : start + 9]} for start in range(0, min(count, 20_000), 9)]
        for method, request in {
            "Predict": {"nums": nums},
            "BatchPredict": {"games": games},
            "Trace": {"nums": nums, "evaluate": True},
            "TraceDecimal": {"nums": [f"{it}.000000000000000007" for it in nums]},
            "TraceVariant": {"nums": nums, "shape": "SHAPE_CIRCLE"},
            "Review": {
                "nums": nums,
                "played": [["SIDE_LEFT", "SIDE_RIGHT"][it % 2] for it in nums],
            },
            "Explain": {"nums": nums[:100]},
            "ChooseMove": {"nums": nums, "level": "LEVEL_EASY", "seed": count},
            "Deal": {"seed": count},
            "Solve": {"nums": nums},
            "Export": {"games": games},
        }.items():
            message = ParseDict(request, getattr(pb, f"{method}Request")())
            line = json.dumps({"method": method, "request": request})
            yield method, line, list(answers.lines(stub, method, message))


def work(language, address, cases, stopped):
    generator, count, retries = random.Random(language), 0, 0
    driver = Process(drivers.command(language), stdin=subprocess.PIPE)
    try:
        print(json.dumps({"address": address}), file=driver.stdin, flush=True)
        assert driver.out.next() == "ready"
        while not stopped.is_set():
            (method, call, expected), lines = generator.choice(cases), []
            print(call, file=driver.stdin, flush=True)
            while (line := driver.out.next()) != "end":
                assert not line.startswith("error "), (language, method, line)
                if line.startswith("retry "):
                    retries += 1
                else:
                    lines += answers.printed_rows(line) if method == "Export" else [line]
            assert lines == expected, (language, method)
            driver.out.all.clear()
            count += 1
    finally:
        driver.stop()
    return f"{language}: {count} correct, after {retries} retries"


def main(address):
    with grpc.insecure_channel(address) as channel:
        cases, stopped = list(calls(GameAnalyzerStub(channel))), threading.Event()
    print("ready", flush=True)
    threading.Thread(target=lambda: (sys.stdin.read(), stopped.set()), daemon=True).start()
    with ThreadPoolExecutor(len(drivers.LANGUAGES)) as pool:
        workers = [pool.submit(work, it, address, cases, stopped) for it in drivers.LANGUAGES]
        wait(workers, return_when=FIRST_EXCEPTION)
        stopped.set()
    for worker in workers:
        print(worker.result())


if __name__ == "__main__":
    main(sys.argv[1])
