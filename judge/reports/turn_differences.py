"""The first turn at which two versions of a conversation differ."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel

from judge.common.text import as_text, one_line
from judge.core.result import Result
from judge.reader.transcript import ChatTurn, transcript

MAX_SHOWN = 300
Part = Literal["user", "calls", "reply"]


class TurnDifference(BaseModel, frozen=True, defer_build=True):
    turn: int
    part: Part
    """What differs first in that turn: the user's message, the agent's tool calls, or its reply."""
    old: str | None
    new: str | None
    """None for a conversation that had ended by then."""


def _calls(turn: ChatTurn) -> str:
    """The log is left out, since its time stamps differ from run to run."""
    arguments = (as_text(dict(sorted(step.args.items()))) if step.args else "" for step in turn.steps)
    return "; ".join(f"{step.name} {text}".strip() for step, text in zip(turn.steps, arguments, strict=True))


_PARTS: dict[Part, Callable[[ChatTurn], str]] = {
    "user": lambda turn: " ".join(turn.texts("user")),
    "calls": _calls,
    "reply": lambda turn: " ".join(turn.texts("assistant")),
}


def first_differences(old: Sequence[Result], new: Sequence[Result]) -> list[TurnDifference]:
    """The first difference, and then the first in the tool calls, since a model words each reply anew.

    If it can, it compares a run that failed with a run of the same wording that passed.
    """
    pairs = [(a, b) for a in _examples(old) for b in _examples(new) if a.wording == b.wording]
    if not pairs:
        return []
    pair = min(
        pairs, key=lambda it: (it[0].passed == it[1].passed, it[1].passed != all(b.passed for b in new))
    )
    before, after = ([turn for turn in transcript(it.case, it.run) if turn.number] for it in pair)
    if max(len(before), len(after)) < 2:
        return []
    found = list(_differences(before, after))
    in_calls = [it for it in found if it.part == "calls"]
    return list(dict.fromkeys([*found[:1], *in_calls[:1]]))


def _examples(results: Sequence[Result]) -> list[Result]:
    """The first run of each wording that passed, and the first that did not."""
    return list({(it.wording, it.passed): it for it in reversed(results)}.values())[::-1]


def _differences(old: list[ChatTurn], new: list[ChatTurn]) -> Iterator[TurnDifference]:
    for number, turns in enumerate(zip_longest(old, new), 1):
        for part, text_of in _PARTS.items():
            before, after = (" ".join(text_of(turn).split()) if turn else None for turn in turns)
            if (before or "") != (after or ""):
                shown = [_around(text, before or "", after or "") for text in (before, after)]
                yield TurnDifference(turn=number, part=part, old=shown[0], new=shown[1])


def _around(text: str | None, before: str, after: str) -> str | None:
    """A long text is shown from just before the place where the two differ."""
    if text is None:
        return None
    same = next((at for at, (a, b) in enumerate(zip_longest(before, after)) if a != b), 0)
    return one_line(text if same < MAX_SHOWN // 2 else f"...{text[same - 40 :]}", MAX_SHOWN)
