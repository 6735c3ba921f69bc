"""Applies a case's checks to a run, mark by mark."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol, TypeVar, cast

from judge.checks.finding import Finding, in_time, of_check
from judge.checks.functions import broken, check_functions, short_name
from judge.checks.outcome import check_not_contains, check_outcome
from judge.checks.patterns import is_regex
from judge.checks.retrieval import check_retrieval, expects_retrieval
from judge.checks.side_effects import check_claims, check_log, check_never
from judge.checks.steps import check_never_calls, check_steps
from judge.checks.turns import Chat
from judge.common.errors import FatalError
from judge.core.case import Case, Checks, Turn
from judge.core.result import Mark
from judge.core.run import Run

_KEYS: dict[Mark, set[str]] = {
    "outcome": {
        *("contains", "not_contains", "equals", "regex", "number", "valid_json", "checks"),
        *("max_length", "max_words", "max_cost_usd", "max_seconds", "retrieval"),
    },
    "steps": {"steps", "never_calls"},
    "side_effects": {"log", "nothing_else", "never", "claims", "env_checks"},
}
_MARK_OF = {key: mark for mark, keys in _KEYS.items() for key in keys}
_READ_THE_REPLY = _KEYS["outcome"] - {"max_cost_usd", "max_seconds", "retrieval"} | {"claims"}
_VALID_ON_PARTIAL_RUN = (
    *("not_contains", "never_calls", "never", "log", "nothing_else", "env_checks"),
    *("max_cost_usd", "max_seconds", "claims", "steps"),
)
"""The checks whose failure is certain even when part of the run was not read."""

C = TypeVar("C", bound=Checks)
Found = dict[Mark, list[Finding]]


def marks_of(case: Checks) -> list[Mark]:
    """The marks that the case, or any of its turns, has checks for."""
    given: set[str] = set()
    for checks in with_turns(case):
        given |= _keys_of(checks)
    return [mark for mark, keys in _KEYS.items() if keys & given] if given else []


def reads_reply(case: Case) -> bool:
    """Whether any of its checks reads the run's output."""
    return not _READ_THE_REPLY.isdisjoint(_keys_of(case))


def checks_of(case: Checks) -> dict[str, Mark]:
    """The mark of each check, by the name that its findings have."""
    names: dict[str, Mark] = {}
    for checks in with_turns(case):
        for key in sorted(_keys_of(checks)):
            named = map(short_name, getattr(checks, key)) if key in ("checks", "env_checks") else [key]
            names |= dict.fromkeys(named, _MARK_OF[key])
    return names


def with_turns(case: Checks) -> list[Checks]:
    if not (isinstance(case, Case) and case.turns):
        return [case]
    return [case, *(turn for turn in case.turns if not isinstance(turn, str))]


def _keys_of(checks: Checks) -> set[str]:
    given = {
        key for key in checks.model_fields_set if key in _MARK_OF and _is_expected(key, getattr(checks, key))
    }
    return given | {"retrieval"} if expects_retrieval(checks) else given


def _is_expected(key: str, value: Any) -> bool:
    # `steps: []`, `log: []`, 0 and "" are expectations too.
    return value is not None and value is not False and (value != [] or key in ("steps", "log"))


class Live(Protocol):
    """What the checks need from a live run. A recorded run has none of it."""

    env: Any
    settled: bool
    """False if more may have happened than the run shows."""

    turn_findings: list[Found]
    """What the checks of each turn found. They are made as the turn ends, before the environment changes."""

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any: ...


async def run_checks(case: Case, run: Run, live: Live | None = None) -> Found:
    """What each mark's checks found. The message of a finding in a chat starts with its turn."""
    if not marks_of(case):
        return {}
    # In a recorded chat every assistant turn is checked. For a live agent, those in its input are not.
    chat = Chat(run, case.input if live else None)
    found: Found = {mark: [] for mark in marks_of(case) if run.completed}
    for number, of_turn in enumerate(live.turn_findings if live else (), 1):
        for mark, findings in of_turn.items():
            if findings:
                found.setdefault(mark, []).extend(it._replace(turn=number) for it in findings)
    for mark, findings in (await _apply(case, chat, live)).items():
        found.setdefault(mark, []).extend(findings)
    return {
        mark: [_with_turn(it, chat) for it in dict.fromkeys(findings)] for mark, findings in found.items()
    }


async def check_turn(turn: Turn, run: Run, live: Live) -> Found:
    """`run` holds what the agent said and did on this turn alone."""
    return await _apply(for_what_was_read(turn, run), Chat(run), live)


def for_what_was_read(case: C, run: Run) -> C:
    """The case without the checks that could fail only because part of the run was not read."""
    if not run.unread:
        return case
    kept = (*_VALID_ON_PARTIAL_RUN, "input", "turns")
    fields = {key: getattr(case, key) for key in kept if hasattr(case, key)}
    return cast(C, case.model_construct(**fields))


def _with_turn(finding: Finding, chat: Chat) -> Finding:
    if finding.turn is None:
        return finding
    return finding._replace(message=f"turn {finding.turn} of {chat.length}: {finding.message}")


async def _apply(case: Checks, chat: Chat, live: Live | None) -> Found:
    run = chat.run
    marks = {_MARK_OF[key] for key in _keys_of(case)}
    found: Found = {mark: [] for mark in _KEYS}
    search = partial(_run_search, _has_regex(case))
    if run.completed and "outcome" in marks:
        found["outcome"] += await search(check_outcome(case, run, chat))
        found["outcome"] += of_check("retrieval", check_retrieval(case, run))
        found["outcome"] += await check_functions(case.checks, run)
    elif run.turns:  # the user saw the turns before the crash
        found["outcome"] += await search(check_not_contains(case, run, chat))
    if run.completed and "steps" in marks:
        found["steps"] += of_check("steps", _catching_errors(check_steps(case, run, chat)))
    if run.completed and "side_effects" in marks:
        found["side_effects"] += await search(in_time(check_log(case, run, chat)))
        found["side_effects"] += of_check("claims", await search(check_claims(case, run, chat)))
        if live and live.env is not None:
            found["side_effects"] += await check_functions(case.env_checks, live.env, live.call)
        elif case.env_checks:
            found["side_effects"].append(Finding("there is no environment to check", certain=False))

    # An agent that sent the refund and then crashed still sent it.
    settled = live is None or live.settled
    if case.never_calls:
        made = _catching_errors(check_never_calls(case, run, chat, settled), forbidden=True)
        found["steps"] += of_check("never_calls", made)
    if case.never:
        logged = await search(check_never(case, run, chat, settled), forbidden=True)
        found["side_effects"] += of_check("never", logged)
    return {mark: findings for mark, findings in found.items() if findings}


def _has_regex(case: Checks) -> bool:
    of_claims = [pattern for claim in case.claims for pattern in (claim.says, claim.log)]
    patterns = [*case.contains, *case.not_contains, case.equals, *(case.log or ()), *case.never, *of_claims]
    return bool(case.regex) or any(map(is_regex, patterns))


async def _run_search(has_regex: bool, check: Iterator[Finding], *, forbidden: bool = False) -> list[Finding]:
    """A regex is waited for on a thread, so that other rows, time limits and Ctrl-C go on meanwhile."""
    if has_regex:
        return await asyncio.to_thread(_catching_errors, check, forbidden=forbidden)
    return _catching_errors(check, forbidden=forbidden)


def _catching_errors(check: Iterator[Finding], *, forbidden: bool = False) -> list[Finding]:
    """Users' predicates and models run inside these checks, and may raise."""
    findings: list[Finding] = []
    try:
        findings.extend(check)
    except FatalError:
        raise
    except Exception as error:
        findings.append(broken("a check", error, forbidden=forbidden))
    return list(dict.fromkeys(findings))
