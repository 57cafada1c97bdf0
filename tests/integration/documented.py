"""The commands of docs/examples.md. As a script, builds every example with them."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHECKOUT = ROOT / "target/ci/checkout"
CLIENTS = ["python", "node", "go", "java"]
# Writes a Maven project's dependencies to the file `path`.
CLASSPATH = (
    "mvn -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    " -Dmdep.outputFile=path"
)


def pom(dependencies: str) -> str:
    return f"""<project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>example</groupId><artifactId>outside</artifactId><version>1</version>
      <dependencies>{dependencies}</dependencies>
    </project>"""


def block(example: str, language: str = "sh", page: str = "examples") -> str:
    """The first code block in this language after the heading named `example`."""
    text = (ROOT / f"docs/{page}.md").read_text()
    found = re.search(rf"^#+ {example}$.*?^```{language}\n(.*?)^```", text, re.I | re.M | re.S)
    assert found, f"no {language} block under the heading {example}"
    return found[1]


def command(example: str, page: str = "examples") -> list[str]:
    """The command that runs an example: its block's last line, after any pipe."""
    return shlex.split(block(example, page=page).splitlines()[-1].split("|")[-1])


def relay(sink: str = "Redis") -> list[str]:
    """Up to its key, with this interpreter."""
    return [sys.executable, *command(sink, "relay")[1:4]]


def folder(example: str) -> Path:
    return CHECKOUT / "examples" / example


def build() -> None:
    """Runs each block, less its last line, in a copy that has no ignored files."""
    shutil.rmtree(CHECKOUT, ignore_errors=True)
    listing = ["git", "ls-files", "-co", "--exclude-standard", "examples"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        (CHECKOUT / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, CHECKOUT / name)
    # Linked, so that the packages are built in place, once for the examples and the tests.
    (CHECKOUT / "clients").symlink_to(ROOT / "clients")
    for example in CLIENTS:
        script = "\n".join(block(example).splitlines()[:-1])
        subprocess.run(["sh", "-exc", script], cwd=CHECKOUT, check=True, timeout=900)
    script = block("bulk clients")
    subprocess.run(["sh", "-exc", script], cwd=folder("python"), check=True, timeout=900)


if __name__ == "__main__":
    build()
