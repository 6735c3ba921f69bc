"""Takes an agent through one conversation: the scripted turns, and then a simulated user's."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any, TypeVar

from judge.checks.marks import check_turn
from judge.common.costs import total_cost
from judge.common.messages import said_in, spoken
from judge.core.case import Case, Turn, script_of
from judge.core.run import USER_FAILED, Message, Run, Usage
from judge.evidence.evidence import passages
from judge.reader import read_run
from judge.reader.chat import read_new
from judge.running.suites.live import LiveRun
from judge.running.suites.simulated_user import SimulatedUser

T = TypeVar("T")
_PROMPTS = ("system", "developer")


async def converse(case: Case, live: LiveRun, user: SimulatedUser | None) -> Run:
    """A failed check does not end it, but a turn that the agent did not complete does."""
    history, script = ChatHistory(), script_of(case)

    async def next_turn() -> Turn | None:
        if script:
            return script.pop(0)
        message = user and await user.next_message(history.messages)
        return Turn(input=message) if message else None

    while turn := await next_turn():
        assert turn.input is not None
        live.session.turn = len(history.turns) + 1
        run = history.add(await live.call_agent(history.ask(turn.input), history.read))
        live.turn_findings.append(await check_turn(turn, run, live))
        if not run.completed:
            break
    if user is None:
        return history.whole()
    failed = {"status": USER_FAILED, "error": user.failure} if user.failure else {}
    return history.whole().model_copy(update={"user": user.record, **failed})


class ChatHistory:
    """The chat so far, put together from what the agent returns on each turn."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.turns: list[Run] = []
        self._system: list[Message] = []

    def ask(self, content: str | list[dict[str, Any]]) -> list[Message]:
        """Adds the user's message, and gives the chat for the agent, which brings its own instructions."""
        self.messages.append({"role": "user", "content": content})
        chat = (message for message in self.messages if message["role"] not in _PROMPTS)
        return [{key: value for key, value in message.items() if key != "is_error"} for message in chat]

    def read(self, returned: Any) -> Run:
        """This turn alone. An agent may return only what is new, the whole chat, or a thread of its own."""
        whole = read_run(returned)
        messages = whole.messages or []
        if not self.turns:
            self._system = list(takewhile(lambda message: message["role"] in _PROMPTS, messages))
        start = self._start_of_answer(messages)
        run = read_run(returned, messages[:start]) if start else whole
        new = read_new(messages[start:], None)
        changes: dict[str, Any] = {"messages": messages[start:]}
        # The output and the steps may have been taken from the whole chat.
        stated = isinstance(returned, Run) and "output" in returned.model_fields_set
        if start and not (stated or new.output) and run.output == read_new(messages, None).output:
            changes["output"] = ""
        if start and run.steps and _call_count(messages[:start]) and len(run.steps) == _call_count(messages):
            changes["steps"] = run.steps[_call_count(messages[:start]) :]
        return run.model_copy(update=changes)

    def _start_of_answer(self, messages: list[Message]) -> int:
        """Where the latest answer starts. If unsure it errs early, so that no forbidden call is missed."""
        text, number = said_in(self.messages[-1]).text, len(self.turns)
        made = max(_call_count(self.messages), sum(len(turn.steps or ()) for turn in self.turns))
        asked = [at for at, message in enumerate(messages) if message["role"] == "user"]
        possible = [at for at in asked if _call_count(messages[:at]) <= made]
        same = [at for at in possible if said_in(messages[at]).text == text]
        # An agent may wrap the user's words in a prompt of its own, or reword them.
        holding = [at for at in possible if text in said_in(messages[at]).text]
        in_place = [at for at in asked[number : number + 1] if at in possible]
        found = [at for at in in_place if at in holding] or same[-1:] or holding[:1] or in_place
        return found[0] + 1 if found else 0

    def add(self, run: Run) -> Run:
        """Adds the agent's answer, and gives the turn with its own messages."""
        # What an agent says to its own model in the user's role is not a turn of the user's.
        own = [it | {"role": "developer"} if it["role"] == "user" else it for it in run.messages or ()]
        own = own[len(self._system) :] if own[: len(self._system)] == self._system else own
        said = [it.text for it in spoken(own) if it.role == "assistant"]
        has_reply = said[-1:] == [run.output.strip()] or (own and not run.output)
        if not has_reply and (run.output or run.completed):
            own.append({"role": "assistant", "content": run.output})
        turn = run.model_copy(update={"messages": [self.messages[-1], *own]})
        self.messages += own
        self.turns.append(turn)
        return turn

    def whole(self) -> Run:
        """The conversation as one Run. It ends as its last turn did."""
        if not self.turns:
            return Run(turns=[], messages=[], steps=[], log=[])
        turns, last = self.turns, self.turns[-1]
        # A turn may end on a tool call, such as one that hands the chat to a person.
        replies = [it.output for it in turns if it.output or (it.completed and not it.steps)]
        used = [it.usage for it in turns if it.usage]
        unread = [f"Turn {number}: {note}" for number, it in enumerate(turns, 1) for note in it.unread]
        whole = {
            "output": replies[-1] if replies else "",
            "error": None if last.completed else f"turn {len(turns)}: {last.error or last.status}",
            "messages": [*self._system, *self.messages],
            "steps": _joined(it.steps for it in turns),
            "log": _joined(it.log for it in turns),
            "context": list(dict.fromkeys(text for it in turns for text in passages(it.context)))
            or last.context,
            "usage": sum(used, Usage()) if used else None,
            "cost_usd": total_cost(it.cost_usd for it in turns),
            "seconds": sum(it.seconds or 0 for it in turns),
            "unread": unread,
            "turns": [it.model_copy(update={"messages": None, "traceback": None}) for it in turns],
        }
        return last.model_copy(update=whole)


def _call_count(messages: list[Message]) -> int:
    return sum(len(message.get("tool_calls", ())) for message in messages)


def _joined(lists: Iterable[list[T] | None]) -> list[T] | None:
    captured = [items for items in lists if items is not None]
    return [item for items in captured for item in items] if captured else None
