"""Writes the moves of many games to a Parquet file, through Export.

The games come from standard input, one to a line, such as
{"nums": [1, 5, 2], "played": ["SIDE_LEFT"]}.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from google.protobuf import json_format

import gameanalyzer as ga
import settings
from gameanalyzer.v1 import game_analyzer_pb2 as pb

SIDES = {pb.SIDE_LEFT: "left", pb.SIDE_RIGHT: "right"}


def report(retry: ga.Retry) -> None:
    print(f"resuming after row {retry.resume_after}", file=sys.stderr)


def write(table: pa.Table, path: Path) -> None:
    """The file gets its name only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        pq.write_table(table, partial)
        partial.replace(path)


def read(lines: Iterable[str]) -> Iterator[pb.Game]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield json_format.Parse(line, pb.Game())
        except json_format.ParseError as error:
            raise ValueError(f"line {number}: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the Parquet file to write")
    parser.add_argument("--content", choices=["line", "evaluated-line", "review"], default="line")
    parser.add_argument("--server", default="localhost:50051", metavar="ADDRESS")
    args = parser.parse_args()
    try:
        games = list(read(sys.stdin))
        nums = (game.nums for game in games)
        played = ([SIDES.get(side, "") for side in game.played] for game in games)
        with settings.connect(args.server, report) as client:
            table = client.export(nums, played, content=args.content.replace("-", "_"))
        write(table, args.file)
    except ga.GameAnalyzerError as error:
        sys.exit(f"error: {settings.describe(error)}")
    except (OSError, ValueError, settings.SettingError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {table.num_rows} rows to {args.file}")


if __name__ == "__main__":
    main()
