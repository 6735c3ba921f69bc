"""Reads an HTTP agent's response as a Run."""

import json
from typing import Any

from judge.common.text import as_text
from judge.core.run import Run
from judge.files.cells import cell
from judge.reader import read_run, read_steps, read_text
from judge.reader.results import read_known

_REPLY_KEYS = ("reply", "output", "answer", "response", "message", "text", "content", "result")
_NOT_A_REPLY = ("text/event-stream", "application/x-ndjson", "text/html")
_FIX = "Name its place in the agent's `reply`, as in `reply: data.text`."


def read_response(
    text: str, kind: str, reply: str | None, steps: str | None, log: str | None
) -> tuple[Run, Any]:
    """The run, and the response as JSON. The last three arguments are dotted paths in it."""
    if kind in _NOT_A_REPLY:
        return Run(
            unread=[f"The response is {kind}. The endpoint must answer with JSON or plain text."]
        ), None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if kind.endswith("json") or reply:
            return Run(unread=[f"The response is not JSON: {text[:80]!r}."]), None
        return Run(**read_text(text)), None
    run = _reply(value, reply, text)
    changes: dict[str, Any] = {}
    usual_steps = _at(value, "steps") if _at(value, "steps") is not None else _at(value, "tool_calls")
    calls = _at(value, steps) if steps else None if run.steps else usual_steps
    if isinstance(calls, list):
        made, unread = read_steps(calls)
        changes |= {"steps": made, "unread": [*run.unread, *unread]}
    elif steps:
        changes["steps"] = None
    if isinstance(entries := _at(value, log or "log"), list | str):
        listed = [entries] if isinstance(entries, str) else entries
        changes["log"] = [it if isinstance(it, dict) else as_text(it) for it in listed]
    if error := _at(value, "error"):
        changes |= {"status": "error", "error": as_text(error)}
    return run.model_copy(update=changes), value


def _reply(value: Any, path: str | None, text: str) -> Run:
    """Never the whole of an unknown response: it may repeat the request, and so satisfy a check."""
    if path:
        found = _at(value, path)
        return (
            Run(unread=[f"The response has nothing at {path!r}. {_FIX}"])
            if found is None
            else read_run(found)
        )
    if not isinstance(value, dict | list):
        return read_run(value if isinstance(value, str) else text)
    keys = [key for key in _REPLY_KEYS if isinstance(_at(value, key), str)]
    known = read_known(value)
    if known and (known.output or known.unread or not keys):
        return known
    if len(keys) == 1:
        return (known or Run()).model_copy(update=read_text(_at(value, keys[0])))
    has = f"the keys {', '.join(list(value)[:8])}" if isinstance(value, dict) else "a list"
    return Run(unread=[f"The response has {has}, and it is not clear where the reply is. {_FIX}"])


def _at(value: Any, path: str) -> Any:
    return cell({"response": value}, f"response.{path}")
