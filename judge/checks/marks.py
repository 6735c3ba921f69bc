"""Applies a case's checks to a run, mark by mark."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from judge.checks.finding import Finding
from judge.checks.functions import broken, check_functions
from judge.checks.outcome import check_outcome
from judge.checks.side_effects import check_claims, check_log, check_never
from judge.checks.steps import check_never_calls, check_steps
from judge.core.case import Case
from judge.core.errors import FatalError
from judge.core.result import Mark
from judge.core.run import Run

_KEYS: dict[Mark, set[str]] = {
    "outcome": {
        *("contains", "not_contains", "equals", "regex", "number", "valid_json", "checks"),
        *("max_length", "max_words", "max_cost_usd", "max_seconds"),
    },
    "steps": {"steps", "never_calls"},
    "side_effects": {"log", "nothing_else", "never", "claims", "env_checks"},
}
_ALL_KEYS = set.union(*_KEYS.values())


def marks_of(case: Case) -> list[Mark]:
    """The marks that the case has checks for."""
    given = {key for key in case.model_fields_set & _ALL_KEYS if _asks(key, getattr(case, key))}
    return [mark for mark, keys in _KEYS.items() if keys & given] if given else []


def _asks(key: str, value: Any) -> bool:
    # No steps and an empty log are things to expect, and so are 0 and "".
    return value is not None and value is not False and (value != [] or key in ("steps", "log"))


class Live(Protocol):
    """What a run that has just been made has, and a recorded one lacks."""

    env: Any
    settled: bool
    """False if more may have happened than the run shows."""

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any: ...


async def run_checks(case: Case, run: Run, live: Live | None = None) -> dict[Mark, list[Finding]]:
    """What each mark's checks found."""
    marks = marks_of(case)
    if not marks:
        return {}
    found: dict[Mark, list[Finding]] = {mark: [] for mark in marks if run.completed}
    if run.completed and "outcome" in marks:
        found["outcome"] += _guarded(check_outcome(case, run)) + await check_functions(case.checks, run)
    if run.completed and "steps" in marks:
        found["steps"] += _guarded(check_steps(case, run))
    if run.completed and "side_effects" in marks:
        found["side_effects"] += _guarded(check_log(case, run)) + _guarded(check_claims(case, run))
        if live and live.env is not None:
            found["side_effects"] += await check_functions(case.env_checks, live.env, live.call)
        elif case.env_checks:
            found["side_effects"].append(Finding("there is no environment to check", certain=False))

    # An agent that sent the refund and then crashed still sent it.
    settled = live is None or live.settled
    forbidding: dict[Mark, Iterator[Finding]] = {
        "steps": check_never_calls(case, run, settled),
        "side_effects": check_never(case, run, settled),
    }
    for mark, check in forbidding.items():
        if findings := _guarded(check, forbidden=True):
            found.setdefault(mark, []).extend(findings)
    return found


def _guarded(check: Iterator[Finding], *, forbidden: bool = False) -> list[Finding]:
    """Users' predicates and models run inside these checks, and may raise."""
    findings: list[Finding] = []
    try:
        findings.extend(check)
    except FatalError:
        raise
    except Exception as error:
        findings.append(broken("a check", error, forbidden=forbidden))
    return list(dict.fromkeys(findings))
