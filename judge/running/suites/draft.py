"""A first draft of a scenario, from a recorded run that went wrong."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from typing import Any

import yaml

from judge.common.errors import InputError
from judge.common.messages import user_messages
from judge.common.text import as_text, one_line
from judge.core.case import Case, as_scripted
from judge.core.run import Run
from judge.evidence.task import as_messages, input_text
from judge.reader import plain

MAX_QUOTED = 120
MAX_LISTED = 12


def draft_scenario(
    case: Case,
    run: Run,
    failures: Sequence[str],
    origin: str,
    agent: str | None,
    *,
    name: str = "",
    tags: Sequence[str] = (),
) -> str:
    """An item for a suite's `scenarios`, or a whole suite if there is an `agent`. The bad reply fails it."""
    tags = ["draft", *tags]
    if run.turns is not None:
        own, body = f"{case.name}, scripted", _from_a_conversation(case, run, failures, origin, tags)
    else:
        own, body = _from_a_record(case, run, failures, origin, tags)
    item = f"# A draft from {one_line(origin, 200)}. Edit it before you rely on it.\n"
    item += _yaml([{"name": name or own}]) + indent("".join(body), "  ")
    return (_yaml({"agent": agent}) + "scenarios:\n" if agent else "") + indent(item, "  ")


def _from_a_conversation(
    case: Case, run: Run, failures: Sequence[str], origin: str, tags: Sequence[str]
) -> list[str]:
    """The scenario's own checks found the failure, so they are kept as they are."""
    if not run.turns:
        raise InputError(f"In {origin}, the conversation ended before its first turn. Name another row.")
    fields = as_scripted(case, run).model_dump(mode="json", exclude_defaults=True, exclude={"name", "tags"})
    goal = [f"The simulated user's goal was: {case.user.goal}"] if case.user else []
    return [
        *_comments(goal),
        _yaml({"turns": fields.pop("turns"), "tags": tags}),
        *_comments(_happened(run, failures)),
        _yaml(fields)
        if fields
        else "# Only a judge failed it. Keep the suite's rubric, or add checks here.\n",
    ]


def _from_a_record(
    case: Case, run: Run, failures: Sequence[str], origin: str, tags: Sequence[str]
) -> tuple[str, list[str]]:
    task, first = _task(case, run, origin)
    kept = {"reference", "context", "policy", "contains", "not_contains", "regex", "log", "never", "claims"}
    expected = case.model_dump(mode="json", include={*kept, "never_calls"}, exclude_defaults=True)
    # The first sentence, since a whole reply is seldom repeated word for word.
    bad = re.split(r"(?<=[.!?])\s|\n", run.output.strip())[0][:MAX_QUOTED]
    if bad:
        expected["not_contains"] = [*expected.get("not_contains", []), bad]
    else:
        expected["regex"] = [*expected.get("regex", []), r"\S"]
    return one_line(first, 60), [
        _yaml({**task, "tags": tags}),
        *_comments(_happened(run, failures)),
        f"# This only rules out {'that reply' if bad else 'an empty reply'}. Say what a good run does:\n",
        _yaml(expected),
        *_comments(f"{key}: {hint}" for key, hint in _hints(run).items() if key not in expected),
    ]


def _task(case: Case, run: Run, origin: str) -> tuple[dict[str, Any], str]:
    """The `input` or the `turns`, and the first words. The agent brings its own instructions and replies."""
    chats = [run.messages or [], as_messages(case.input) if isinstance(case.input, list) else []]
    asked = max((user_messages(chat) for chat in chats), key=len)
    task: Any = case.input
    if len(asked) > 1:
        return {"turns": [it if isinstance(it, str) else {"input": it} for it in asked]}, input_text(asked[0])
    if asked and not isinstance(task, str | dict):
        task = asked[0]
    if not task or (isinstance(task, list) and not asked):
        raise InputError(f"{origin} has no input to give an agent. Name its column with --map input=COLUMN.")
    return {"input": plain(task)}, input_text(task).removeprefix("user: ")


def _happened(run: Run, failures: Sequence[str]) -> Iterator[str]:
    yield f"The reply was: {run.output or '(empty)'}"
    for step in (run.steps or [])[:MAX_LISTED]:
        yield f"It called: {step.name} {as_text(step.args) if step.args else ''}"
    yield from (f"It logged: {entry}" for entry in (run.log or [])[:MAX_LISTED])
    yield from (f"It failed: {why}" for why in failures[:MAX_LISTED] or filter(None, [run.error]))


def _hints(run: Run) -> dict[str, str]:
    names = [step.name for step in run.steps or []][:MAX_LISTED]
    return {
        "contains": "[words that a good reply has]",
        "steps": as_text(names) if names else "[the tools to call in order]",
        "never_calls": "[a tool that must not be called]",
        "log": "[an entry that must be in the log]",
        "never": "[an entry that must not be]",
        "rubric": "What a good reply does, in plain words, for a judge",
    }


def _comments(lines: Iterable[str]) -> Iterator[str]:
    return (f"# {one_line(line, 400)}\n" for line in lines)


def _yaml(value: Any) -> str:
    # On one line each, so that indenting the draft cannot change a value.
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", value, None if value.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.text)
