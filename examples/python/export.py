"""Writes the moves of many games to a Parquet file, through Export.

The games come from standard input, one to a line, such as
{"nums": [1, 5, 2], "played": ["SIDE_LEFT"]}.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import grpc
import pyarrow as pa
import pyarrow.parquet as pq
from google.protobuf import json_format

import connection
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

# Each write makes a row group, and a response alone would make a small one.
ROWS_IN_A_GROUP = 100_000
CONTENTS = {
    "line": pb.CONTENT_LINE,
    "evaluated-line": pb.CONTENT_EVALUATED_LINE,
    "review": pb.CONTENT_REVIEW,
}


def tables(
    stub: GameAnalyzerStub, request: pb.ExportRequest, metadata: connection.Metadata
) -> Iterator[pa.Table]:
    """Yields every row once, in at least one table, resuming when the stream breaks."""
    retries = 0
    while True:
        try:
            for response in stub.Export(request, metadata=metadata):
                table = pa.ipc.open_stream(response.arrow_stream).read_all()
                yield table
                request.skip_rows += table.num_rows
                retries = 0
            return
        except grpc.RpcError as error:
            if retries == connection.MAX_RETRIES or not connection.resumable(error):
                raise
            print(f"resuming after row {request.skip_rows}", file=sys.stderr)
            connection.pause(error, retries)
        retries += 1


def write(parts: Iterator[pa.Table], path: Path) -> None:
    """The file gets its name only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        held = next(parts)
        with pq.ParquetWriter(partial, held.schema) as writer:
            for part in parts:
                if held.num_rows < ROWS_IN_A_GROUP:
                    held = pa.concat_tables([held, part])
                else:
                    writer.write_table(held)
                    held = part
            writer.write_table(held)
        partial.replace(path)


def games(lines: Iterable[str]) -> Iterator[pb.Game]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield json_format.Parse(line, pb.Game())
        except json_format.ParseError as error:
            raise ValueError(f"line {number}: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the Parquet file to write")
    parser.add_argument("--content", choices=CONTENTS, default="line")
    parser.add_argument("--server", default="localhost:50051", metavar="ADDRESS")
    args = parser.parse_args()
    try:
        request = pb.ExportRequest(games=games(sys.stdin), content=CONTENTS[args.content])
        with connection.connect(args.server) as channel:
            write(tables(GameAnalyzerStub(channel), request, connection.bearer()), args.file)
    except grpc.RpcError as error:
        sys.exit(f"error: {connection.describe(error)}")
    except (OSError, ValueError, connection.SettingError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {request.skip_rows} rows to {args.file}")


if __name__ == "__main__":
    main()
