"""Each package, in a project outside the checkout, as docs/clients.md says."""

import json
import os
import re
import subprocess
import urllib.request

import pytest

import documented
from documented import ROOT
from support import Server, address_of, listener

pytestmark = pytest.mark.slow
RUN_JAVA = 'java -cp "$(cat path)" Main.java'


def block(heading, language="sh"):
    return documented.block(heading, language, "clients")


@pytest.fixture
def project(spawn, credentials, tmp_path, shared_server):
    class Project:
        def run(self, script, **env):
            env = os.environ | {"CHECKOUT": str(ROOT)} | env
            options = {"cwd": tmp_path, "env": env, "text": True, "timeout": 900}
            return subprocess.check_output(["sh", "-ec", script], **options)

        def write(self, name, text):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text.replace("localhost:50051", shared_server.address))

        def check_production(self, name, heading, language, program, script, **env):
            """`program` prints the margin, with the page's block in the place of `BLOCK`."""
            flags = ["--tls-cert", credentials["cert"], "--tls-key", credentials["key"]]
            flags += ["--token-file", credentials["tokens"], "--log-level", "debug"]
            server, text = Server(spawn, flags=flags), block(f"{heading} in production", language)
            self.write("ca.pem", credentials["cert"].read_text())
            self.write("token", credentials["tokens"].read_text())
            with listener() as silent:
                text = text.replace("games-1:50051", address_of(silent))
                text = text.replace("games-2:50051", server.address)
                self.write(name, program.replace("BLOCK", text.replace(".internal", ".test")))
                assert self.run(script, **env) == "222\n"
            server.process.err.expect(r'request_id="?42')

    return Project()


def check_replay(output):
    assert output == block("Clients", "text")


def check_table(output):
    assert re.findall(r"\d+", output) == ["1", "5", "2", "4"]


def test_python(project):
    project.write("main.py", block("Python", "python"))
    build = {"CARGO_TARGET_DIR": ROOT / "target/ci/python", "MATURIN_PEP517_USE_BASE_PYTHON": "1"}
    project.run(f"python3 -m venv venv; . venv/bin/activate; {block('Python')}", **build)
    check_replay(project.run("venv/bin/python main.py"))
    head = "import logging\nfrom pathlib import Path\nimport gameanalyzer as ga"
    program = f"{head}\nBLOCK\nprint(prediction.margin)"
    project.check_production("main.py", "Python", "python", program, "venv/bin/python main.py")


def test_typescript(project, spawn, shared_server, tmp_path):
    project.run(f"npm init -y; npm pkg set type=module; {block('TypeScript')}")
    assert "apache-arrow" not in project.run("ls node_modules")
    tsc = f"{ROOT}/clients/typescript/node_modules/.bin/tsc --strict --module nodenext main.ts"
    project.write("main.ts", block("TypeScript", "ts"))
    check_replay(project.run(f"{tsc}; node main.js"))
    project.run(block("Tables in TypeScript"))
    project.write("main.ts", block("Tables in TypeScript", "ts"))
    check_table(project.run(f"{tsc} --skipLibCheck; node main.js"))

    tsc += f" --skipLibCheck --typeRoots {ROOT}/clients/typescript/node_modules/@types"
    program = """import { readFile } from "node:fs/promises"; import { Client } from "gameanalyzer";
        BLOCK console.log(`${prediction.margin}`); client.close();"""
    project.check_production("main.ts", "TypeScript", "ts", program, f"{tsc}; node main.js")

    with listener() as sock:
        port = str(sock.getsockname()[1])
    program = block("Forwarding to a browser", "ts").replace("8080", port)
    project.write("main.ts", program.replace('.1");', '.1", () => console.log("ready"));'))
    project.run(tsc)
    spawn(["node", "main.js"], cwd=tmp_path).out.expect("ready")
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    events = fetch(f"http://127.0.0.1:{port}").read().decode()
    url = f"http://{shared_server.address}/gameanalyzer.v1.GameAnalyzer/Trace"
    replies = fetch(f"{url}?encoding=json&message=%7B%22nums%22:[1,5,233,7]%7D")
    moves = [move for line in replies for move in json.loads(line)["moves"]]
    assert [*map(json.loads, re.findall("data: (.*)", events))] == moves != []


def test_typescript_as_commonjs_and_in_jest(project):
    project.run(f"npm init -y; {block('TypeScript')} npm install jest@29")
    head, rest = block("TypeScript", "ts").split("\n", 1)
    project.write("main.ts", f"{head}\nexport async function main() {{{rest}}}")
    tsc = f"{ROOT}/clients/typescript/node_modules/.bin/tsc --strict --target es2022"
    project.run(f"{tsc} --module commonjs --skipLibCheck main.ts")
    check_replay(project.run("node --no-experimental-require-module -e 'require(`./main`).main()'"))
    project.write("main.test.js", 'test("a replay", () => require("./main").main());')
    assert "233" in project.run("npx jest")


def test_go(project):
    project.run(f"go mod init outside; {block('Go')}")
    for heading, check in [("Go", check_replay), ("Tables in Go", check_table)]:
        project.write("main.go", block(heading, "go"))
        check(project.run("go mod tidy; go run ."))
    program = """package main
        import ("context"; "crypto/tls"; "crypto/x509"; "fmt"; "log"; "os"; "strings")
        import ("gameanalyzer"; "google.golang.org/grpc/metadata")
        func main() {
            ctx := context.Background()
            caPEM, _ := os.ReadFile("ca.pem")
            BLOCK
            fmt.Println(prediction.Margin)
        }"""
    project.check_production("main.go", "Go", "go", program, "go mod tidy; go run .")


def test_java(project):
    project.run(block("Java"))
    dependencies = ""
    for heading, check in [("Java", check_replay), ("Tables in Java", check_table)]:
        dependencies += block(heading, "xml")
        project.write("pom.xml", documented.pom(dependencies))
        project.write("Main.java", block(heading, "java"))
        project.run(documented.CLASSPATH)
        opens = "--add-opens=java.base/java.nio=ALL-UNNAMED"
        check(project.run(f'java {opens} -cp "$(cat path)" Main.java'))
    program = """import io.gameanalyzer.*; import java.nio.file.*; import java.time.*;
        import java.util.*;
        public class Main {
          String current() { return "a-token-for-tests"; }
          public static void main(String[] args) throws Exception {
            var tokens = new Main();
            BLOCK System.out.println(prediction.getMargin());
          }
        }"""
    project.check_production("Main.java", "Java", "java", program, RUN_JAVA)


@pytest.mark.parametrize(
    ("group", "artifact", "version", "protobuf"),
    [
        ("io.grpc", "grpc-protobuf", "1.85.1", "3.25."),
        ("com.google.protobuf", "protobuf-java", "4.36.2", "4.36."),
    ],
)
def test_java_on_the_protobuf_that_maven_picks(project, group, artifact, version, protobuf):
    first = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
    first = f"<dependency>{first}<version>{version}</version></dependency>"
    project.write("pom.xml", documented.pom(first + block("Java", "xml")))
    project.write("Main.java", block("Java", "java"))
    project.run(f"{block('Java')} {documented.CLASSPATH}")
    assert f"protobuf-java-{protobuf}" in project.run("cat path")
    check_replay(project.run(f"{RUN_JAVA} 2>&1"))


@pytest.mark.parametrize("order", ["sort", "sort -r"])
def test_java_in_a_fat_jar_whose_service_files_were_overwritten(project, order):
    project.write("pom.xml", documented.pom(block("Java", "xml")))
    project.write("Main.java", block("Java", "java"))
    project.run(f"{block('Java')} {documented.CLASSPATH}")
    project.run(f"mkdir fat; cd fat; tr : '\\n' <../path | {order} | xargs -n 1 jar xf")
    check_replay(project.run("java -cp fat Main.java"))


def test_rust(project):
    project.run(f"cargo init --name outside --vcs none; {block('Rust')}")
    project.write("src/main.rs", block("Rust", "rust"))
    check_replay(project.run("cargo run -q", CARGO_TARGET_DIR=ROOT / "target/ci/outside"))
    program = """use game_analyzer::client::Client;
        #[tokio::main]
        async fn main() -> Result<(), Box<dyn std::error::Error>> {
            BLOCK Ok(println!("{}", prediction.margin))
        }"""
    build = {"CARGO_TARGET_DIR": ROOT / "target/ci/outside"}
    project.check_production("src/main.rs", "Rust", "rust", program, "cargo run -q", **build)


def test_another_language(project):
    assert "TraceRequest" in project.run(f"{block('Other languages')} cat gameanalyzer/v1/*.rb")
