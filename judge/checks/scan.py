"""Searches texts for a regex. `regex_timeout.py` runs this as a program, so it imports none of `judge`."""

import faulthandler
import json
import re
import signal
import sys
from itertools import islice
from typing import Literal

How = Literal["first", "all", "whole"]
Groups = dict[str, str | None]
"""A match's groups by number and by name. "0" is all of it."""


def scan(regex: re.Pattern[str], texts: list[str], how: How) -> list[list[Groups]]:
    """The matches in each text."""
    if how == "whole":
        return [[_groups(match)] if (match := regex.fullmatch(text)) else [] for text in texts]
    most = 1 if how == "first" else None
    return [list(map(_groups, islice(regex.finditer(text), most))) for text in texts]


def _groups(match: re.Match[str]) -> Groups:
    return {str(number): text for number, text in enumerate((match[0], *match.groups()))} | match.groupdict()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
    for line in sys.stdin:
        source, flags, texts, how, seconds = json.loads(line)
        # This timer ends the process even while `re` is running, on every platform.
        faulthandler.dump_traceback_later(seconds, exit=True)
        found = scan(re.compile(source, flags), texts, how)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.write(json.dumps(found) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
