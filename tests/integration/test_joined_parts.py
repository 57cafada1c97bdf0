"""The parts of a gRPC Export, joined by mistake, give all rows or an error in Arrow's readers."""

import subprocess
import sys

import grpc
import pytest

import documented
from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

ROWS = 60_000
GO = """package main
import ("fmt"; "os"; "github.com/apache/arrow-go/v18/arrow/ipc")
func main() {
    reader, err := ipc.NewReader(os.Stdin)
    if err != nil { panic(err) }
    var rows int64
    for reader.Next() { rows += reader.RecordBatch().NumRows() }
    if reader.Err() != nil { panic(reader.Err()) }
    fmt.Println(rows)
}"""
JAVA = """public class Main {
  public static void main(String[] args) throws Exception {
    var allocator = new org.apache.arrow.memory.RootAllocator();
    var reader = new org.apache.arrow.vector.ipc.ArrowStreamReader(System.in, allocator);
    long rows = 0;
    while (reader.loadNextBatch()) rows += reader.getVectorSchemaRoot().getRowCount();
    System.out.println(rows);
  }
}"""


def python(expression):
    imports = "import io, sys, polars, pyarrow; data = sys.stdin.buffer.read()"
    return lambda _: [sys.executable, "-c", f"{imports}; print(len({expression}))"]


def javascript(_):
    arrow = ROOT / "clients/typescript/node_modules/apache-arrow"
    return ["node", "-p", f"require('{arrow}').tableFromIPC(fs.readFileSync(0)).numRows"]


def go(folder):
    (folder / "main.go").write_text(GO)
    subprocess.run("go mod init rows; go mod tidy; go build", shell=True, cwd=folder, check=True)
    return [folder / "rows"]


def java(folder):
    (folder / "Main.java").write_text(JAVA)
    pom = documented.pom(documented.block("Tables in Java", "xml", "clients"))
    (folder / "pom.xml").write_text(pom)
    subprocess.run(documented.CLASSPATH.split(), cwd=folder, check=True)
    opens = "--add-opens=java.base/java.nio=ALL-UNNAMED"
    return ["java", opens, "-cp", (folder / "path").read_text(), folder / "Main.java"]


@pytest.mark.parametrize(
    "reader",
    [
        pytest.param(python("pyarrow.ipc.open_stream(data).read_all()"), id="pyarrow"),
        pytest.param(python("polars.read_ipc_stream(io.BytesIO(data))"), id="polars"),
        javascript,
        pytest.param(go, marks=pytest.mark.slow),
        pytest.param(java, marks=pytest.mark.slow),
    ],
)
def test_joined_parts_lose_no_row_silently(shared_server, tmp_path, reader):
    with grpc.insecure_channel(shared_server.address) as channel:
        request = pb.ExportRequest(games=[pb.Game(nums=range(ROWS))])
        parts = list(GameAnalyzerStub(channel).Export(request))
    command = reader(tmp_path)
    alone = subprocess.check_output(command, input=parts[0].arrow_stream)
    assert int(alone) == ROWS - parts[0].remaining_row_count < ROWS
    joined = b"".join(part.arrow_stream for part in parts)
    result = subprocess.run(command, input=joined, capture_output=True)
    assert result.returncode > 0 or int(result.stdout) == ROWS
