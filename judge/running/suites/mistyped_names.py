"""Refuses a mistyped name before the first run. A prohibition that names nothing would always hold."""

from collections.abc import Iterator, Sequence

from judge.checks.marks import with_turns
from judge.checks.typos import is_typo, words_in
from judge.common.errors import InputError, suggest
from judge.core.case import Checks
from judge.core.expectations import Steps
from judge.running.suites.definition import SuiteDefinition


def check_names(suite: SuiteDefinition, declared_tools: Sequence[str]) -> None:
    tools = list(dict.fromkeys([*declared_tools, *suite.tools]))
    for case in suite.scenarios:
        for checks in with_turns(case):
            for problem in (*_tool_problems(checks, tools), *_log_problems(checks, tools, suite.events)):
                raise InputError(f"The scenario {case.name!r}: {problem}")


def _tool_problems(checks: Checks, tools: list[str]) -> Iterator[str]:
    """An unknown tool in `steps` is no error here: the agent may have lost it, and the run should fail."""
    named = [("never_calls", call if isinstance(call, str) else call.name) for call in checks.never_calls]
    if isinstance(checks.steps, Steps):
        named += [("only", name) for name in checks.steps.only or ()]
    for key, name in named:
        if tools and name and name not in tools:
            yield (
                f"`{key}` names {name!r}, which is not one of the agent's tools. {suggest(name, tools)} "
                "If the name is right, list it under the suite's `tools`."
            )


def _log_problems(checks: Checks, tools: list[str], events: list[str]) -> Iterator[str]:
    """An entry in its long form, such as `{text: ...}`, is taken as it is written."""
    for entry in (entry for entry in checks.never if isinstance(entry, str)):
        words = words_in(entry)
        if any(f" {' '.join(words_in(event))} " in f" {' '.join(words)} " for event in events):
            continue
        if events:
            yield f"`never: {entry}` names none of the suite's `events`. {suggest(entry.split()[0], events)}"
        # `refund-issued` may well be what the tool `refund_issue` logs, so a hyphenated word is left.
        for word in (word for word in words[:1] if word not in tools and "-" not in word):
            for tool in (tool for tool in tools if is_typo(word, tool) and word != f"{tool}d"):
                yield (
                    f"`never: {entry}` looks like a misspelling of the tool {tool!r}. `never` reads the log, "
                    f"and `never_calls` the tool calls. If the log does say that, write {{text: {entry}}}."
                )
