"""Notes for the user. It imports nothing heavy, since every command loads it."""

import sys

from judge.common.text import harmless


def say(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)
