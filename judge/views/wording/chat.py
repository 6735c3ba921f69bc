"""What is said of a chat, of its simulated user, and of two versions of it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judge.common.messages import Said
from judge.common.text import as_text, dollars, one_line, plural
from judge.core.result import Result
from judge.core.run import Run, Step
from judge.reader.transcript import ChatTurn, transcript
from judge.reports.simulated import SimulatedUsers
from judge.reports.turn_differences import TurnDifference

FAILED = "failed here"
_ENDINGS = {
    "goal_met": "said that its goal was met",
    "gave_up": "gave up",
    "max_turns": "reached max_turns",
    "failed": "failed",
    "agent_stopped": "was cut short by the agent's error",
}
_PARTS = {"user": "the user's message", "calls": "the tool calls", "reply": "the reply"}


class ChatLine(NamedTuple):
    turn: str
    """The turn's title, on its first line only."""
    who: str
    text: str
    failed: bool


def turn_title(number: int, failed: bool) -> str:
    return f"turn {number}, {FAILED}" if failed else f"turn {number}"


def chat_of(result: Result) -> list[ChatTurn]:
    """Empty for one question and its answer, which read better as an input and an output."""
    turns = transcript(result.case, result.run)
    return turns if result.run.turns or (turns and turns[-1].number > 1) else []


def lines(turns: Iterable[ChatTurn], failed_turns: list[int]) -> Iterator[ChatLine]:
    for turn in turns:
        failed = turn.number in failed_turns
        title = turn_title(turn.number, failed) if turn.number else ""
        said = [line for event in turn.events for line in _event(event)]
        for at, (who, text) in enumerate([*said, *(("log", as_text(entry)) for entry in turn.log)]):
            yield ChatLine("" if at else title, who, text, failed)


def said_text(said: Said) -> str:
    return " ".join(filter(None, [said.text, *["[picture]"] * len(said.pictures)])) or "(empty)"


def _event(event: Said | Step) -> Iterator[tuple[str, str]]:
    if isinstance(event, Said):
        yield "agent" if event.role == "assistant" else event.role, said_text(event)
        return
    yield "call", event.name if event.args is None else f"{event.name} {as_text(event.args)}"
    if event.error or event.result is not None:
        yield ("error", event.error) if event.error else ("result", as_text(event.result))


def plain_lines(result: Result, width: int = 400) -> Iterator[str]:
    """The chat as plain text. Each message is one line, so none can pass for another speaker's."""
    for line in lines(chat_of(result), result.failed_turns):
        if line.turn:
            yield line.turn
        yield f"  {line.who}: {one_line(line.text, width)}"
    yield from filter(None, [ending_text(result.run)])


def ending_text(run: Run) -> str | None:
    if run.user is None:
        return None
    ending = _ENDINGS[run.user.ended or "agent_stopped"]
    return f"The simulated user ({run.user.model}) {ending}. It cost {dollars(run.user.cost_usd)}."


def endings_text(users: SimulatedUsers) -> str:
    return ", ".join(
        f"{text} in {users.ended[key]:,}" for key, text in _ENDINGS.items() if key in users.ended
    )


def simulated_text(users: SimulatedUsers) -> str:
    cost = f"Its own cost: {dollars(users.cost_usd)}."
    return (
        f"Of {plural(users.conversations, 'conversation')}, the simulated user {endings_text(users)}. {cost}"
    )


def difference_lines(partings: Iterable[TurnDifference]) -> Iterator[str]:
    for at, it in enumerate(partings):
        if at:
            yield f"The tool calls first differ at turn {it.turn}:"
        else:
            yield f"The versions first differ at turn {it.turn}, in {_PARTS[it.part]}:"
        for side, text in (("old", it.old), ("new", it.new)):
            yield f"  {side}: {'(the chat had ended)' if text is None else text or '(none)'}"
