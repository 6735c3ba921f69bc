"""Finds the turn of a chat in which something was said or done."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from judge.core.case import Case, Task
from judge.core.run import Run
from judge.evidence.evidence import turns_after
from judge.reader.transcript import ChatTurn, transcript


class AgentText(NamedTuple):
    name: str
    """What a failure calls it."""
    text: str
    turn: int | None = None


class Chat:
    """What the agent said and did in a run. `given` is a live agent's input, whose turns are left out."""

    def __init__(self, run: Run, given: Task | None = None) -> None:
        self.run, self.given = run, given
        asked = sum(message.get("role") == "user" for message in run.messages or ())
        self.length = asked if run.turns is not None or (given is None and asked > 1) else 0
        """The number of turns, or 0 for one question and its answer, where there is no turn to name."""

    @cached_property
    def _turns(self) -> list[ChatTurn]:
        return transcript(Case(), self.run) if self.length else []

    @property
    def last_turn(self) -> int | None:
        """The turn of the last reply. A recorded chat may end with the user's goodbye."""
        if self.run.turns is not None:
            return self.length
        return next((turn.number for turn in reversed(self._turns) if turn.texts("assistant")), None) or None

    def first_turn(self, holds: Callable[[ChatTurn], object]) -> int | None:
        return next((turn.number for turn in self._turns if holds(turn)), None) or None

    def turn_of_step(self, index: int) -> int | None:
        """The turn of the run's step at this index, if the chat shows the same calls."""
        numbers = [turn.number for turn in self._turns for _ in turn.steps]
        return numbers[index] or None if len(numbers) == len(self.run.steps or ()) else None

    @cached_property
    def said(self) -> list[AgentText]:
        """All that the agent said."""
        if self.length:
            texts = [(text, turn.number or None) for turn in self._turns for text in turn.texts("assistant")]
            return [AgentText("the reply", text, number) for text, number in texts]
        new = [it.text for it in turns_after(self.given, self.run) if it.role == "assistant" and it.text]
        named = [AgentText(f"the agent's message {n} of {len(new)}", text) for n, text in enumerate(new, 1)]
        if new and new[-1] == self.run.output.strip():
            named.pop()
        return [*named, AgentText("the reply", self.run.output)]
