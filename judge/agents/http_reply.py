"""Reads an HTTP agent's response as a Run."""

import json
from typing import Any

from judge.common.text import as_text
from judge.core.run import Run
from judge.files.cells import at_path
from judge.reader import read_run, read_steps, read_text
from judge.reader.agent_results import read_known
from judge.reader.pieces import listed

_REPLY_KEYS = ("reply", "output", "answer", "response", "message", "text", "content", "result")
_NOT_A_REPLY = ("text/event-stream", "application/x-ndjson", "text/html")
_FIX = "Name its place in the agent's `reply`, as in `reply: data.text`."


def read_response(
    text: str, kind: str, reply: str | None, steps: str | None, log: str | None
) -> tuple[Run, Any]:
    """The run, and the response as JSON. The last three arguments are dotted paths in it."""
    if kind in _NOT_A_REPLY:
        return _unread(f"The response is {kind}. The endpoint must answer with JSON or plain text."), None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if kind.endswith("json") or reply:
            return _unread(f"The response is not JSON: {text[:80]!r}."), None
        return Run(**read_text(text)), None
    run = _reply(value, reply, text)
    changes: dict[str, Any] = {}
    usual = "tool_calls" if at_path(value, "steps") is None else "steps"
    if isinstance(calls := at_path(value, steps or usual), list) and (steps or not run.steps):
        made, unread = read_steps(calls)
        changes |= {"steps": made, "unread": [*run.unread, *unread]}
    elif steps:
        changes["steps"] = None
    if isinstance(entries := at_path(value, log or "log"), list | str):
        changes["log"] = [it if isinstance(it, dict) else as_text(it) for it in listed(entries)]
    if error := at_path(value, "error"):
        changes |= {"status": "error", "error": as_text(error)}
    return run.model_copy(update=changes), value


def _reply(value: Any, path: str | None, text: str) -> Run:
    """An unknown response is not taken as the reply, since it may repeat the request and so pass a check."""
    if path:
        if (found := at_path(value, path)) is None:
            return _unread(f"The response has nothing at {path!r}. {_FIX}")
        return read_run(found)
    if not isinstance(value, dict | list):
        return read_run(value if isinstance(value, str) else text)
    keys = [key for key in _REPLY_KEYS if isinstance(at_path(value, key), str)]
    known = read_known(value)
    if known and (known.output or known.unread or not keys):
        return known
    if len(keys) == 1:
        return (known or Run()).model_copy(update=read_text(at_path(value, keys[0])))
    has = f"the keys {', '.join(list(value)[:8])}" if isinstance(value, dict) else "a list"
    return _unread(f"The response has {has}, and it is not clear where the reply is. {_FIX}")


def _unread(problem: str) -> Run:
    return Run(unread=[problem])
