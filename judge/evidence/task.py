"""A case's task, as chat messages or as text."""

from judge.common.messages import Said, said_in
from judge.common.pictures import picture_name
from judge.common.text import as_text
from judge.core.case import Case, Task, is_conversation, script_of
from judge.core.run import Message

BETWEEN_TURNS = " > "


def as_messages(task: Task) -> list[Message]:
    """Text, fields or a list of content parts are one message of the user's."""
    if not isinstance(task, list):
        return [{"role": "user", "content": as_text(task)}]
    are_parts = task and all("type" in part and not {"role", "content"} & part.keys() for part in task)
    return [{"role": "user", "content": task}] if are_parts else task


def task_of(turns: list[Message]) -> str | list[Message] | None:
    """Text when a user's one turn is all that was asked; tool calls and results are in the steps."""
    asked = [turn for turn in turns if turn["role"] not in ("assistant", "tool")]
    if len(asked) == 1 and asked[0] is turns[0] and asked[0]["role"] == "user":
        return content if isinstance(content := asked[0]["content"], str) else asked
    return turns if asked else None


def input_text(task: Task | None) -> str:
    """A task as text, with a line for each turn of a chat."""
    if isinstance(task, list):
        turns = (turn for turn in as_messages(task) if turn.get("content"))
        return "\n".join(f"{turn.get('role', 'user')}: {_content(turn)}" for turn in turns)
    return as_text(task) if task else ""


def task_text(case: Case) -> str:
    """What a case asks, to name it by: its input, or its scripted turns and its simulated user's goal."""
    if not is_conversation(case):
        return input_text(case.input)
    scripted = [turn_text(said_in({"content": turn.input})) for turn in script_of(case)]
    return BETWEEN_TURNS.join([*scripted, *([f"goal: {case.user.goal}"] if case.user else [])])


def turn_text(turn: Said) -> str:
    """Its text, then the name of each picture in brackets."""
    return "\n".join(filter(None, [turn.text, *(f"[{picture_name(url)}]" for url in turn.pictures)]))


def _content(message: Message) -> str:
    turn = said_in(message)
    return turn_text(turn) if turn.pictures else as_text(message["content"])
