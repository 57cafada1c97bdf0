"""Each package, in a project outside the checkout, as docs/clients.md says."""

import os
import re
import subprocess

import pytest

import documented
from documented import ROOT

pytestmark = pytest.mark.slow


def block(heading, language="sh"):
    return documented.block(heading, language, "clients")


@pytest.fixture
def project(tmp_path, shared_server):
    class Project:
        def run(self, script, **env):
            env = os.environ | {"CHECKOUT": str(ROOT)} | env
            options = {"cwd": tmp_path, "env": env, "text": True, "timeout": 900}
            return subprocess.check_output(["sh", "-ec", script], **options)

        def write(self, name, text):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text.replace("localhost:50051", shared_server.address))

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


def test_typescript(project):
    project.run(f"npm init -y; npm pkg set type=module; {block('TypeScript')}")
    assert "apache-arrow" not in project.run("ls node_modules")
    tsc = f"{ROOT}/clients/typescript/node_modules/.bin/tsc --strict --module nodenext main.ts"
    project.write("main.ts", block("TypeScript", "ts"))
    check_replay(project.run(f"{tsc}; node main.js"))
    project.run(block("Tables in TypeScript"))
    project.write("main.ts", block("Tables in TypeScript", "ts"))
    check_table(project.run(f"{tsc} --skipLibCheck; node main.js"))


def test_go(project):
    project.run(f"go mod init outside; {block('Go')}")
    for heading, check in [("Go", check_replay), ("Tables in Go", check_table)]:
        project.write("main.go", block(heading, "go"))
        check(project.run("go mod tidy; go run ."))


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


def test_rust(project):
    project.run(f"cargo init --name outside --vcs none; {block('Rust')}")
    project.write("src/main.rs", block("Rust", "rust"))
    check_replay(project.run("cargo run -q", CARGO_TARGET_DIR=ROOT / "target/ci/outside"))


def test_another_language(project):
    assert "TraceRequest" in project.run(f"{block('Other languages')} cat gameanalyzer/v1/*.rb")
