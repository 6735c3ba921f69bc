"""A row's input, output, steps and messages, put through the reader. A column of its own wins over a chat."""

import re
from typing import Any

from judge.common.errors import InputError
from judge.common.text import as_text
from judge.core.run import Run, Step
from judge.evidence.task import task_of
from judge.files.cells import encodable, structure
from judge.reader import UnreadError, read_chat, read_steps, read_text
from judge.reader.agent_results import are_parts, read_known
from judge.reader.chat import is_chat
from judge.reader.pieces import listed

_STRUCTURE = re.compile(r"\s*[\[{]")
_FROM_TRACES = (("trace_seconds", "seconds"), ("trace_cost_usd", "cost_usd"))


def read_chat_columns(found: dict[str, Any], *, has_output: bool) -> None:
    """Changes `found` into a Case's and a Run's fields. `has_output` is true of an empty cell too."""
    for column, name in _FROM_TRACES:
        if column in found:
            found[name] = found.pop(column)
    unread: list[str] = listed(found.pop("trace_unread")) if "trace_unread" in found else []
    if not unread and _is_plain_text(found):
        return
    if "input" in found:
        found["input"] = _task(found["input"], unread)
    if "steps" in found:
        found["steps"], notes = read_steps(found["steps"])
        unread += notes
    reply = _reply(found["output"]) if "output" in found else None
    shown = read_text(as_text(found["output"])) if "output" in found and not reply else {}
    if reply:
        shown = _fields(reply) | {"output": reply.output, "retrieved": reply.context}
    if reply and "steps" in found:
        found["steps"] += [step for step in reply.steps or () if not _is_listed(step, found["steps"])]
    if "messages" in found:
        shown = _with_chat(found.pop("messages"), shown, has_output)
    if unread := unread + shown.pop("unread", []):
        found["unread"] = unread
    if "status" in shown and found["status"] == "completed":
        found["status"], found["error"] = shown["status"], shown.get("error")
    found.pop("output", None)
    for name, value in shown.items():
        if name != "error" and value is not None:
            found.setdefault(name, value)


def _is_plain_text(found: dict[str, Any]) -> bool:
    """True of most rows: no chat, steps, JSON or reasoning tags, so the reader would change nothing."""
    task, output = found.get("input", ""), found.get("output", "")
    if "messages" in found or "steps" in found or type(task) is not str or type(output) is not str:
        return False
    return not (_STRUCTURE.match(task) or _STRUCTURE.match(output) or "<" in output)


def _is_listed(step: Step, steps: list[Step]) -> bool:
    return any(it.name == step.name and it.args in (None, step.args) for it in steps)


def _fields(run: Run) -> dict[str, Any]:
    names = ("steps", "messages", "usage", "cost_usd", "seconds", "data", "unread", "retrieved_ids")
    return {name: getattr(run, name) for name in (*names, *(() if run.completed else ("status", "error")))}


def _task(value: Any, unread: list[str]) -> Any:
    items = _parsed(value)
    if isinstance(items, str) or not (is_chat(items) or are_parts(items)):
        return as_text(value)
    run = read_chat(items if is_chat(items) else [{"role": "user", "content": items}])[1]
    unread += run.unread
    return run.messages


def _reply(value: Any) -> Run | None:
    """None for text and for structured data, which are graded as they are written."""
    try:
        return None if isinstance(inside := _parsed(value), str) else read_known(inside)
    except UnreadError as error:
        return Run(unread=[str(error)])


def _parsed(value: Any) -> Any:
    try:
        inside = structure(value)
    except InputError:  # too deep to be a provider's
        return value
    return value if inside is value else encodable(inside)


def _with_chat(messages: list[Any], reply: dict[str, Any], has_output: bool) -> dict[str, Any]:
    task, run = read_chat(messages)
    turns, steps = run.messages or [], run.steps or []
    chat = _fields(run) | {"input": task, "output": run.output}
    output, added = reply.get("output", ""), reply.get("messages") or []
    ends_with_reply = bool(turns) and turns[-1]["role"] == "assistant"
    if has_output and turns and not ends_with_reply and (output != run.output or added):
        # The chat is only the prompt: all of it is the input, and it shows nothing of the steps.
        chat |= {"input": task_of(turns), "output": output, "steps": steps or None}
    if added and turns[-len(added) :] != added:
        chat |= {"messages": [*turns, *added], "steps": [*steps, *(reply["steps"] or ())]}
    given = {name: value for name, value in reply.items() if value is not None and name != "messages"}
    kept = {"steps": chat["steps"]} if added else {}
    return chat | given | kept | {"unread": [*run.unread, *reply.get("unread", ())]}
