"""What .ci/dist has built."""

import subprocess
import tomllib

from documented import ROOT

DIST = ROOT / "target/dist"
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
X86, ARM, WINDOWS = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-pc-windows-gnu"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def only(pattern):
    [found] = DIST.glob(pattern)
    return found


def output(*command, **options):
    return subprocess.check_output(command, text=True, timeout=900, **options)
