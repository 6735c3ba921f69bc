"""Checks of the tool calls."""

from collections.abc import Iterator
from functools import lru_cache, partial

from judge.checks.finding import Finding, lacking, listed, quoted, unread
from judge.checks.functions import read_answer
from judge.checks.patterns import fits
from judge.checks.turns import Chat
from judge.checks.typos import is_same_argument, nearly_names
from judge.common.imports import callable_of, name_of
from judge.core.case import Checks
from judge.core.expectations import Call, Steps
from judge.core.run import Run, Step
from judge.reader.chat import read_new
from judge.reader.transcript import ChatTurn

_NOT_CAPTURED = "the tool calls were not captured"


def check_steps(case: Checks, run: Run, chat: Chat) -> Iterator[Finding]:
    if case.steps is None:
        return
    wanted = case.steps if isinstance(case.steps, Steps) else _DEFAULT_STEPS
    calls = list(map(_as_call, case.steps.calls if isinstance(case.steps, Steps) else case.steps))
    calls = [call for call in calls if wanted.only is None or call.name in (None, *wanted.only)]
    expected = f"expected {listed(list(map(_shown, calls)))}{_ORDERS[wanted.order]}"
    if run.steps is None:
        yield Finding(f"{expected}, and {_NOT_CAPTURED}", certain=False)
        return
    counted = [
        at
        for at, step in enumerate(run.steps)
        if (wanted.only is None or step.name in wanted.only) and not (wanted.succeeded and step.error)
    ]
    made = [run.steps[at] for at in counted]
    table = [[_matches(call, step, wanted.exact_args) for step in made] for call in calls]
    unsure = any(None in row for row in table)
    problems, extra = _problems(
        wanted.order, calls, made, [[fit is not False for fit in row] for row in table]
    )
    if problems:
        found = listed([step.name for step in made or run.steps])
        if run.steps and not made:
            found = f"only calls that do not count, {found}"
        message = f"{expected}, found {found}: {'; '.join(problems[:6])}"
        # An extra call is a certain failure, whatever the unread part holds.
        yield Finding(message, turn=chat.turn_of_step(counted[extra[0]])) if extra else lacking(message, run)
    elif unsure and _problems(wanted.order, calls, made, [list(map(bool, row)) for row in table])[0]:
        yield Finding(f"{expected}, and the calls' arguments were not recorded", certain=False)
    else:
        yield from unread(expected, run)


def check_never_calls(case: Checks, run: Run, chat: Chat, settled: bool) -> Iterator[Finding]:
    """A call counts even if it was blocked, or only the chat shows it. Those in the given turns do not."""
    calls, steps = list(map(_as_call, case.never_calls)), list(run.steps or ())
    in_chat = {it["function"]["name"] for turn in run.messages or () for it in turn.get("tool_calls") or ()}
    if run.messages and any(call.name in (None, *in_chat) for call in calls):
        steps += read_new(run.messages, None if isinstance(chat.given, dict) else chat.given).steps or ()
    unsure = partial(Finding, certain=False, forbidden=True)
    for written, call in zip(case.never_calls, calls, strict=True):
        fitting = [(step, _matches(call, step, False)) for step in steps]
        expected = f"expected no call of {_shown(call)}"
        if made := [step for step, fit in fitting if fit]:
            turn = chat.first_turn(partial(_makes, call))
            yield Finding(f"{expected}, found {_shown(made[0])}", forbidden=True, turn=turn)
        elif run.unread:
            yield from unread(expected, run, forbidden=True)
        elif run.steps is None:
            yield unsure(f"{expected}, and {_NOT_CAPTURED}")
        elif unknown := [number for number, it in enumerate(run.turns or (), 1) if it.steps is None]:
            yield unsure(f"{expected}, and {_NOT_CAPTURED}", turn=unknown[0])
        elif any(fit is None for _, fit in fitting):
            yield unsure(f"{expected}, and the arguments were not recorded")
        elif not settled:
            yield unsure(f"{expected}, and the agent may still be running")
        elif near := _near_miss(written, steps):
            yield unsure(f"{expected}, and {near}")


def _near_miss(written: str | Call, steps: list[Step]) -> str | None:
    """A call that was made, and that the prohibition would forbid if it had no typo."""
    if isinstance(written, str):
        for name in dict.fromkeys(step.name for step in steps):
            if nearly_names(written, name):
                return (
                    f"{name} was called. To forbid that, list its exact name as an item of its own. "
                    "If another tool is meant, write {name: ...}"
                )
    elif written.args:
        for step in steps:
            given, meant = step.args or {}, dict(written.args)
            for key in written.args.keys() - given.keys():
                if near := [it for it in given if it not in meant and is_same_argument(key, it)]:
                    meant[near[0]] = meant.pop(key)
            if _matches(written.model_copy(update={"args": meant}), step, False):
                return f"{_shown(step)} was called. Check the names of the arguments"
    return None


_DEFAULT_STEPS = Steps.model_construct(calls=[])
_ORDERS = {"exact": "", "gaps": " in that order", "any": " in any order"}


def _makes(call: Call, turn: ChatTurn) -> bool:
    return any(_matches(call, step, False) for step in turn.steps)


def _as_call(call: str | Call) -> Call:
    return _call_named(call) if isinstance(call, str) else call


@lru_cache(maxsize=1024)
def _call_named(name: str) -> Call:
    return Call.model_construct(name=name)


def _matches(call: Call, step: Step, exact_args: bool) -> bool | None:
    """None when it depends on arguments that were not recorded."""
    if call.name not in (None, step.name):
        return False
    if call.args is None and call.where is None:
        return True
    if step.args is None:
        return None
    if call.args is not None and not fits(call.args, step.args, exact=exact_args or call.exact_args):
        return False
    return call.where is None or read_answer(callable_of(call.where)(step.args))[0]


def _problems(
    order: str, calls: list[Call], made: list[Step], table: list[list[bool]]
) -> tuple[list[str], list[int]]:
    """What is wrong, and the extra steps. `table[i][j]` says whether the step `j` matches the call `i`."""
    call_of = _pairing(table)
    missing = [call for index, call in enumerate(calls) if index not in call_of.values()]
    extra = [index for index in range(len(made)) if index not in call_of]
    if order == "gaps":
        # Other calls may come between, but a second of an expected one is a duplicate.
        unmade = {call.name for call in missing}
        extra = [at for at in extra if any(row[at] for row in table) or made[at].name in unmade]
    problems = [f"missing {_shown(call)}" for call in missing]
    problems += [f"extra {_shown(made[index])}" for index in extra]
    if not problems and order != "any":
        steps = iter(range(len(made)))
        if not all(any(row[index] for index in steps) for row in table):
            problems.append("the order is wrong")
    return problems, extra


def _pairing(table: list[list[bool]]) -> dict[int, int]:
    """A maximum matching of steps to calls. Taking the first fit could use a step that another call needs."""
    call_of: dict[int, int] = {}

    def place(call: int, tried: set[int]) -> bool:
        fitting = [step for step, fit in enumerate(table[call]) if fit]
        for step in sorted(fitting, key=call_of.__contains__):
            if step not in tried:
                tried.add(step)
                if step not in call_of or place(call_of[step], tried):
                    call_of[step] = call
                    return True
        return False

    for call in range(len(table)):
        place(call, set())
    return call_of


def _shown(call: Call | Step) -> str:
    parts = [f"{key}={quoted(value, 60)}" for key, value in (call.args or {}).items()]
    if isinstance(call, Call) and call.where:
        parts.append(f"where {name_of(call.where).partition(':')[2]}")
    return (call.name or "any tool") + (f"({', '.join(parts)})" if parts else "")
