"""A suite's report card: a line for each wording of each scenario. It can be read without colour."""

from collections.abc import Iterable, Iterator
from typing import get_args

from judge.common.text import one_line
from judge.core.result import Mark
from judge.evidence.task import BETWEEN_TURNS
from judge.reports.scenarios import MarkCount, ScenarioSummary

MARKS = get_args(Mark)
HEADERS = ("scenario", "wording", "outcome", "steps", "side effects", "score", "passed", "")
MAX_LINES = 200
MAX_EXPLAINED = 20
_FLAGS = {"passed": "", "failed": "FAILED", "inconclusive": "UNSURE"}


def mark_text(count: MarkCount | None) -> str:
    """ok, NO (with how often, unless it was always), ? for unknown, or - for unchecked."""
    if count is None:
        return "-"
    if count.failed:
        runs = count.held + count.failed + count.unknown
        return "NO" if count.failed == runs else f"NO {count.failed}/{runs}"
    return "?" if count.unknown else "ok"


def worst_first(scenarios: Iterable[ScenarioSummary]) -> list[ScenarioSummary]:
    # The statuses are in that order by their spelling: failed, inconclusive, passed.
    return sorted(scenarios, key=lambda it: (not any(one.forbidden for one in it.wordings), it.status))


def rows(scenarios: Iterable[ScenarioSummary]) -> list[list[str]]:
    """The cells under HEADERS. The first two hold users' text."""
    return [
        [
            "" if number else one_line(scenario.name, 26),
            one_line(_what_differs(wording.input, scenario), 28),
            *(mark_text(wording.marks.get(mark)) for mark in MARKS),
            " ".join(f"{score:.2f}" for score in wording.scores.values()) or "-",
            f"{wording.passed}/{wording.runs}",
            "FORBIDDEN" if wording.forbidden else _FLAGS[wording.status],
        ]
        for scenario in scenarios
        for number, wording in enumerate(scenario.wordings)
    ]


def _what_differs(asked: str, scenario: ScenarioSummary) -> str:
    """The wordings of a conversation may start alike, so each is shown from its first reworded turn."""
    scripts = (wording.input.split(BETWEEN_TURNS) for wording in scenario.wordings)
    same = next((at for at, turns in enumerate(zip(*scripts, strict=False)) if len(set(turns)) > 1), 0)
    return BETWEEN_TURNS.join(["...", *asked.split(BETWEEN_TURNS)[same:]]) if same else asked


def failures(scenarios: Iterable[ScenarioSummary]) -> Iterator[tuple[str, list[str]]]:
    """A title and the failures, for each wording that failed in a way that the one before it did not."""
    for scenario in scenarios:
        earlier = None
        for wording in scenario.wordings:
            if wording.status != "passed" and wording.failures and wording.failures != earlier:
                earlier = wording.failures
                yield f"{one_line(scenario.name, 60)}: {one_line(wording.input, 80)}", wording.failures


def failure_lines(scenario: ScenarioSummary) -> Iterator[str]:
    """Each wording that did not pass, with its failures."""
    for wording in scenario.wordings:
        if wording.status != "passed":
            outcome = "forbidden" if wording.forbidden else wording.status
            yield f"{outcome}: {runs_text(wording.passed, wording.runs)} for {one_line(wording.input, 200)!r}"
            yield from (f"  {why}" for why in wording.failures)


def runs_text(passed: int, runs: int) -> str:
    return f"{passed} of {runs} runs passed"
