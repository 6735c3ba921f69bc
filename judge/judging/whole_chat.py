"""Shows a chat model the whole of a chat, and asks at which turn it went wrong."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from judge.common.messages import Said
from judge.common.pictures import named, picture_name
from judge.common.text import as_text
from judge.core.rubric import Rubric
from judge.core.run import Step
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence
from judge.judging.material import unquoted, user_message, visible
from judge.judging.method import Ask, Method
from judge.judging.prompt import fenced, material, strict_object
from judge.models.base import Reply, Request
from judge.models.replies import parse
from judge.reader.transcript import ChatTurn, transcript

FORM = """

Last in the same object, add "turn": <the number of the first turn in which the assistant falls short of the \
rubric, or 0 if it does in none>.

# The conversation
Here the answer to grade is a whole conversation: all that the assistant says and does in it, on every turn. \
A turn is one message of the user's and the assistant's response. A tool call shows an attempt, and its \
result what came of it. The user does not see the calls. Only the headings outside the tags say who speaks \
and in which turn."""
_PARTS = {
    "goal": "What the user came for, which the assistant was not told",
    "task": "The task that was given",
    "system": "The assistant's instructions",
    "user": "The user says",
    "assistant": "The assistant says",
    "tool-call": "The assistant calls a tool",
    "tool-result": "That call returns",
    "tool-error": "That call fails",
    "tool": "The result of a call that is not shown",
    "turn-log": "The log of what happened in this turn",
}
_CUT_SHORT = "The conversation was stopped here at its limit of turns, before the user was done."


class _Pointed(BaseModel, defer_build=True):
    turn: Any = None


class WholeChat:
    """The same method, with the chat in place of the task and the answer. Nothing of it is ever left out."""

    def __init__(self, method: Method, rubric: Rubric, instructions: str | None) -> None:
        self._method, self._rubric, self._instructions = method, rubric, instructions
        self.needs = method.needs
        schema = method.request(Evidence("", "", [], [])).schema or {}
        self._schema = {"title": "Verdict", **strict_object(**schema["properties"], turn={"type": "integer"})}

    @property
    def wording(self) -> object:
        return [self._method.wording, FORM, _PARTS, _CUT_SHORT]

    def rubric_as_read(self) -> Rubric:
        return self._rubric

    def notes(self, *, calibrated: bool) -> list[str]:
        return self._method.notes(calibrated=calibrated)

    def request(self, evidence: Evidence) -> Request:
        return self._extended(
            self._method.request(evidence), evidence, transcript(evidence.case, evidence.run)
        )

    async def judge(self, evidence: Evidence, ask: Ask) -> Verdict:
        turns = transcript(evidence.case, evidence.run)
        last = max((turn.number for turn in turns), default=0)

        async def asking(plain: Request, read: Callable[[Reply], Verdict]) -> Verdict:
            request = self._extended(plain, evidence, turns)
            return await ask(request, unquoted(lambda reply: _with_turn(read(reply), reply, last), request))

        return await self._method.judge(evidence, asking)

    def _extended(self, request: Request, evidence: Evidence, turns: list[ChatTurn]) -> Request:
        system = request.messages[0]
        messages = [{**system, "content": system["content"] + FORM}, self._material(evidence, turns)]
        return replace(request, messages=messages, schema=self._schema)

    def _material(self, evidence: Evidence, turns: list[ChatTurn]) -> dict[str, Any]:
        case, run = evidence.case, evidence.run
        shown = visible(evidence, self._rubric, self._instructions)
        said = [event for turn in turns for event in turn.events if isinstance(event, Said)]
        pictures = shown.pictures | {picture_name(url): url for it in said for url in it.pictures}

        def part(label: str, text: str) -> str:
            return f"{_PARTS[label]}:\n{fenced(label, named(text, pictures))}"

        in_chat = {it.text for it in said}
        policy = evidence.policy if "policy" in self.needs else []
        # Calls and logs that are known for each turn are shown there, and not a second time.
        calls_in_chat = sum(len(turn.steps) for turn in turns) >= len(run.steps or ())
        shows_log = shown.log is not None
        rest = replace(
            shown,
            input="",
            chat=[],
            steps=None if calls_in_chat else evidence.with_pictures_named().steps,
            log=None if run.turns and run.log else shown.log,
        )
        parts = [part("goal", case.user.goal)] if case.user else []
        if isinstance(case.input, str) and case.input.strip() not in in_chat:
            parts.append(part("task", case.input))
        parts.append(
            material(rest, needs_log="log" in self.needs and not shows_log, has_answer=False, policy=policy)
        )
        for turn in turns:
            events = [
                it for it in turn.events if turn.number or not (isinstance(it, Said) and it.text in policy)
            ]
            lines = [part(*piece) for event in events for piece in _pieces(event)]
            if shows_log and turn.log:
                lines.append(part("turn-log", "\n".join(map(as_text, turn.log))))
            parts += [f"## Turn {turn.number}" if turn.number else "## Before the first turn", *lines] * bool(
                lines
            )
        parts += [_CUT_SHORT] if run.user and run.user.ended == "max_turns" else []
        text = "\n\n".join(filter(None, parts))
        return user_message(text, {name: url for name, url in pictures.items() if name in text})


def _pieces(event: Said | Step) -> Iterator[tuple[str, str]]:
    """Each with its label. A tool's name is the agent's text too, so it goes inside the tags."""
    if isinstance(event, Said):
        names = (f"[{picture_name(url)}]" for url in event.pictures)
        role = event.role if event.role in ("user", "assistant", "tool") else "system"
        yield role, "\n".join(filter(None, [event.text, *names]))
        return
    yield "tool-call", event.name if event.args is None else f"{event.name} {as_text(event.args)}"
    if event.error:
        yield "tool-error", event.error
    elif event.result is not None:
        yield "tool-result", as_text(event.result)


def _with_turn(verdict: Verdict, reply: Reply, last: int) -> Verdict:
    """A turn that is missing, or that the chat does not have, is dropped: the grades stand without it."""
    given = str(parse(_Pointed, reply.text).turn)
    turn = next((number for number in range(1, last + 1) if str(number) == given), None)
    return verdict.model_copy(update={"turn": turn})
