"""A chat turn by turn, with each tool call beside its own result. Judges, checks and views all read this."""

from collections import Counter
from dataclasses import dataclass, field

from judge.common.messages import Said, said_in, spoken
from judge.core.case import Case
from judge.core.run import LogEntry, Message, Run, Step
from judge.evidence.task import as_messages
from judge.reader.chat import read_chat


@dataclass
class ChatTurn:
    """A user's message, and all that the agent said and did in answer."""

    number: int
    """From 1. What comes before the user's first message, such as a system prompt, is turn 0."""
    events: list[Said | Step] = field(default_factory=list)
    log: list[LogEntry] = field(default_factory=list)
    """Known only for a conversation that was run live."""

    @property
    def steps(self) -> list[Step]:
        return [event for event in self.events if isinstance(event, Step)]

    def texts(self, role: str) -> list[str]:
        return [it.text for it in self.events if isinstance(it, Said) and it.role == role and it.text]


def transcript(case: Case, run: Run) -> list[ChatTurn]:
    """The chat that the agent was given, then what it added. Empty when there is no chat."""
    messages = _whole_chat(case, run)
    if not messages:
        return []
    turns = _split(read_chat(messages)[1])
    asked = [turn for turn in turns if turn.number]
    for turn, made in zip(asked, run.turns or (), strict=False):
        turn.log = made.log or []
        _add_steps(turn, made.steps or [])
    if len(asked) == 1 and not run.turns:
        _add_steps(asked[0], run.steps or [])
    return turns


def _whole_chat(case: Case, run: Run) -> list[Message]:
    messages = list(run.messages or ())
    if isinstance(case.input, list):
        given = as_messages(case.input)
        messages = given[: _only_in_input(given, messages)] + messages
    elif messages and case.input and not any(it.get("role") == "user" for it in messages):
        messages = as_messages(case.input) + messages
    replies = [it.text for it in spoken(messages) if it.role == "assistant"]
    if messages and run.output.strip() and replies[-1:] != [run.output.strip()]:
        messages.append({"role": "assistant", "content": run.output})
    return messages


def _only_in_input(given: list[Message], messages: list[Message]) -> int:
    """How many of the given messages the run's own leave out. An agent may return only the end of a chat."""
    returned = spoken(messages)
    for at in range(len(given)):
        rest = spoken(given[at:])
        if rest and rest == returned[: len(rest)]:
            return at
    return len(given)


def _split(chat: Run) -> list[ChatTurn]:
    messages, steps = chat.messages or [], iter(chat.steps or ())
    unpaired = Counter(it["content"] for it in messages if it["role"] == "tool")
    unpaired.subtract(step.result for step in chat.steps or ())
    turns = [ChatTurn(0)]
    for message in messages:
        said, calls = said_in(message), message.get("tool_calls", ())
        if said.role == "user":
            turns.append(ChatTurn(len(turns)))
        if said.role == "tool":
            if unpaired[message["content"]] <= 0:
                continue  # it is shown with its call
            unpaired[message["content"]] -= 1
        if said.text or said.pictures or not calls:
            turns[-1].events.append(said)
        turns[-1].events += [next(steps) for _ in calls]
    return [turn for turn in turns if turn.events]


def _add_steps(turn: ChatTurn, steps: list[Step]) -> None:
    """Calls that the run lists and its messages do not. They were made before the turn's last reply."""
    listed = Counter(step.name for step in turn.steps)
    unlisted = []
    for step in steps:
        listed[step.name] -= 1
        if listed[step.name] < 0:
            unlisted.append(step)
    last = turn.events[-1]
    at = len(turn.events) - (isinstance(last, Said) and last.role == "assistant")
    turn.events[at:at] = unlisted
