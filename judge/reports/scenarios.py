"""A suite's results by scenario and wording."""

from collections import Counter, defaultdict

from pydantic import BaseModel

from judge.core.result import Mark, Result
from judge.evidence.task import task_text
from judge.reports.about import About
from judge.stats.figure import Figure
from judge.stats.rates import Gate, gate, wilson
from judge.stats.repeats import Tries


class MarkCount(BaseModel, frozen=True, defer_build=True):
    held: int
    failed: int
    unknown: int


class WordingSummary(BaseModel, frozen=True, defer_build=True):
    input: str
    status: Gate
    runs: int
    passed: int
    incomplete: int
    unscored: int
    forbidden: int
    pass_rate: Figure
    marks: dict[Mark, MarkCount]
    scores: dict[str, float]
    """Each judge's mean score."""
    failures: list[str]
    """Those of its worst run."""

    @property
    def tries(self) -> Tries:
        return self.passed, self.unscored, self.runs


class ScenarioSummary(BaseModel, frozen=True, defer_build=True):
    name: str
    status: Gate
    wordings: list[WordingSummary]


class _Wording:
    def __init__(self, first: Result) -> None:
        self.worst = first
        self.counts = Counter[str]()
        self.marks: dict[Mark, Counter[bool | None]] = defaultdict(Counter)
        self.scores: dict[str, list[float]] = defaultdict(list)

    def add(self, result: Result) -> None:
        self.worst = min(self.worst, result, key=_worst_first)
        self.counts[result.status] += 1
        self.counts["runs"] += 1
        self.counts["forbidden"] += bool(result.forbidden)
        self.counts["unverified"] += bool(result.unverified)
        for mark, held in result.marks.items():
            self.marks[mark][held] += 1
        for name, verdict in result.verdicts.items():
            if verdict.score is not None:
                self.scores[name].append(verdict.score)

    def summary(self, about: About) -> WordingSummary:
        counts = self.counts
        unknown = counts["unscored"] + about.repeats - counts["runs"]
        status = gate(counts["passed"], unknown, about.repeats, about.min_repeat_rate)
        if status == "passed" and counts["unverified"]:
            status = "inconclusive"
        return WordingSummary(
            input=task_text(self.worst.case),
            status="failed" if counts["forbidden"] else status,
            **{name: counts[name] for name in ("runs", "passed", "incomplete", "unscored", "forbidden")},
            pass_rate=wilson(counts["passed"], counts["runs"] - counts["unscored"]),
            marks={
                mark: MarkCount(held=seen[True], failed=seen[False], unknown=seen[None])
                for mark, seen in self.marks.items()
            },
            scores={name: sum(scores) / len(scores) for name, scores in self.scores.items()},
            failures=self.worst.failures,
        )


def _worst_first(result: Result) -> tuple[bool, bool, bool, int]:
    return not result.forbidden, result.passed, result.status == "unscored", result.repeat


class ScenarioTally:
    def __init__(self, about: About) -> None:
        self._about = about
        self._wordings: dict[tuple[str, int], _Wording] = {}
        self.groups: dict[str, str] = {}

    def add(self, result: Result) -> None:
        self.groups[result.name] = result.case.group or result.name
        key = (result.name, result.wording)
        if key not in self._wordings:
            self._wordings[key] = _Wording(result)
        self._wordings[key].add(result)

    def summaries(self) -> list[ScenarioSummary]:
        """In the suite's order. A scenario passes only if each of its wordings does."""
        scenarios = []
        for name, count in self._about.scenarios.items():
            tallies = filter(None, (self._wordings.get((name, wording)) for wording in range(count)))
            wordings = [tally.summary(self._about) for tally in tallies]
            statuses = Counter(wording.status for wording in wordings)
            status = gate(statuses["passed"], count - statuses["passed"] - statuses["failed"], count, 1)
            scenarios.append(ScenarioSummary(name=name, status=status, wordings=wordings))
        return scenarios
