"""The command line, with a terminal as its standard error."""

import os
import pty
import select
import subprocess
from contextlib import contextmanager

from support import BINARY, TIMEOUT

CLEAR_LINE = b"\x1b[2K"


@contextmanager
def on_terminal(*arguments):
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([BINARY, *arguments], env={"TERM": "xterm"}, **pipes) as process:
        try:
            yield process, screen
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


def read_until(screen, text):
    shown = b""
    while text not in shown:
        assert select.select([screen], [], [], TIMEOUT)[0], shown
        shown += os.read(screen, 1 << 16)


def test_work_that_lasts_shows_its_progress_and_clears_it():
    with on_terminal("trace") as (process, screen):
        process.stdin.write(b"1234567\n" * 200_000)
        process.stdin.flush()
        read_until(screen, b"reading")
        process.stdin.close()
        read_until(screen, CLEAR_LINE)
        # Nobody reads the moves, so they last.
        read_until(screen, b"/200,000 moves")


def test_many_games_share_one_thread_for_progress():
    with on_terminal("predict") as (process, _):
        process.stdin.write(b"[1, 5, 2]\n" * 5_000)
        process.stdin.close()
        assert process.stdout.readline() == b"Game 0\n"
        assert len(os.listdir(f"/proc/{process.pid}/task")) == 2
