"""Runs a user's regex in another process, since `re` has no time limit and a thread cannot be stopped.

The `regex` package has a limit, but reads patterns differently: `x{e}` matches any text there.
"""

import atexit
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress

from judge.checks import scan

MAX_SECONDS = 2.0

# By process id, so that a forked child does not write to its parent's pipes.
_idle: defaultdict[int, list["subprocess.Popen[bytes]"]] = defaultdict(list)


class TooSlow(Exception):
    """A search was stopped at the time limit."""


def timed_scan(regex: re.Pattern[str], texts: list[str], how: scan.How) -> list[list[scan.Groups]]:
    process = _process()
    assert process.stdin and process.stdout
    reply = b""
    try:
        process.stdin.write(
            json.dumps([regex.pattern, regex.flags, texts, how, MAX_SECONDS]).encode() + b"\n"
        )
        process.stdin.flush()
        reply = process.stdout.readline()
    finally:
        if not reply:
            _stop(process)
    if not reply:
        raise TooSlow(f"was stopped after {MAX_SECONDS:g} s. Look for a repeat inside a repeat, as in (a+)+")
    _idle[os.getpid()].append(process)
    return list(json.loads(reply))


def _process() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (process := _idle[os.getpid()].pop()).poll() is not None:
            _stop(process)
        return process
    command = [sys.executable, "-I", "-S", scan.__file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


@atexit.register
def _stop_idle() -> None:
    for process in _idle.pop(os.getpid(), []):
        _stop(process)
