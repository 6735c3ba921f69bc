"""Each judge, score and check of two reports, compared. A row's status alone would hide a second failure."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple, TypeVar, cast

from judge.common.text import one_line
from judge.core.result import Result
from judge.reports.causes import failed_checks
from judge.reports.score_kinds import ScoreKind
from judge.stats.measures import Sides, each_measure
from judge.stats.significance import Overall

T = TypeVar("T", bound=Hashable)
Subject = Literal["runs", "judge", "score", "criterion", "mark", "check"]
_Key = tuple[Subject, str]
_Values = dict[_Key, float | None]
_Family = dict[tuple[_Key, str | None], Sides]

MIN_FAILURES = 4
"""No test can find a change in a check that fails less often in both reports together."""
MAX_CHECKS = 50
_SUBJECTS: dict[Subject, str] = {
    "runs": "share of runs {}",
    "judge": "pass rate of the judge {}",
    "score": "mean {score} of {}",
    "criterion": "mean score of {}",
    "mark": "pass rate of the {} checks",
    "check": "pass rate of the check ({})",
}
_ALWAYS: _Values = {("runs", "completed"): 1, ("runs", "with nothing forbidden"): 1}


class Measure(Overall, frozen=True):
    """How one pass rate or mean score changed. Its p-value has Holm's correction."""

    kind: Subject
    name: str
    scenario: str | None = None
    """Set where the figures are those of one scenario's runs."""
    score_kind: ScoreKind | None = None
    """Of a judge's mean score, unless the two reports differ in it."""
    old: float | None
    new: float | None

    @property
    def is_score(self) -> bool:
        return self.kind in ("score", "criterion")

    @property
    def subject(self) -> str:
        name = self.name.replace("_", " ") if self.kind == "mark" else one_line(self.name, 80)
        where = f" in {one_line(self.scenario, 60)}" if self.scenario else ""
        score = f"{self.score_kind} score" if self.score_kind else "score"
        return _SUBJECTS[self.kind].format(name, score=score) + where

    @property
    def levels(self) -> list[str]:
        style = ".2f" if self.is_score else ".1%"
        return ["-" if it is None else format(it, style).replace(".0%", "%") for it in (self.old, self.new)]

    @property
    def fall(self) -> str:
        """As a gate's reason gives it."""
        return f"the {self.subject} fell from {' to '.join(self.levels)}"


_first_seen = lru_cache(maxsize=4096)(lambda value: value)


def shared(value: T) -> T:
    """An equal value that was seen recently, if any, so that rows which did the same share one object."""
    return cast(T, _first_seen(value))


class Observed(NamedTuple):
    """What is compared of one run."""

    passed: bool | None
    keys: tuple[_Key, ...]
    values: tuple[float | None, ...]
    failed_checks: frozenset[str]

    @classmethod
    def of(cls, result: Result) -> "Observed":
        happened = (result.run.completed, not result.forbidden)
        values: _Values = dict(zip(_ALWAYS, happened, strict=True))
        for name, verdict in result.verdicts.items():
            # The report lacks the min_score of a scenario's own judge, so the failures decide.
            passed = not any(line.startswith(f"{name}: ") for line in result.failures)
            values["judge", name] = passed if passed or verdict.missed or verdict.score is not None else None
            values["score", name] = verdict.score
            if len(verdict.criteria) > 1:
                values |= {("criterion", f"{name}: {it}"): of.score for it, of in verdict.criteria.items()}
        values |= {("mark", mark): held for mark, held in result.marks.items()}
        passes = None if result.status == "unscored" else result.passed
        failed = frozenset(chain(*failed_checks(result)))
        return shared(cls(passes, shared(tuple(values)), tuple(values.values()), shared(failed)))

    def value(self, key: _Key) -> list[float | None]:
        """Empty if the run has no such measure."""
        if key[0] != "check":
            return [self.values[self.keys.index(key)]] if key in self.keys else []
        mark = self.value(("mark", key[1].partition(":")[0]))
        return [None if held is None else key[1] not in self.failed_checks for held in mark]


Runs = Mapping[str, Sequence[Observed]]
"""By independent item: a scenario, a group, or a row with no group."""


def pass_rates(old: Runs, new: Runs) -> Sides:
    before, after = ([[run.passed for run in runs] for runs in side.values()] for side in (old, new))
    return Sides(before, after, paired=False)


def compare_measures(old: Runs, new: Runs, *, paired: bool, by_scenario: bool) -> list[Measure]:
    """Over all items, and then each scenario in which a measure changed by more than noise."""
    whole: _Family = {}
    each: _Family = {}
    for key in _keys(old, new):
        rate = key[0] not in ("score", "criterion")
        before, after = _values(old, key), _values(new, key)
        if paired:
            # What neither version could score says nothing about a change.
            both = [it for it in after if it in before and {*before[it], *after[it]} != {None}]
            before, after = ({item: side[item] for item in both} for side in (before, after))
        if not before or not after or (key in _ALWAYS and all(map(all, [*before.values(), *after.values()]))):
            continue
        whole[key, None] = Sides(list(before.values()), list(after.values()), paired, rate, by_scenario)
        for item in after if by_scenario else ():
            if len(after) > 1 and min(len(before[item]), len(after[item])) > 1:
                runs = ([[value] for value in side[item]] for side in (before, after))
                each[key, item] = Sides(next(runs), next(runs), paired=False, rate=rate)
    overall = list(_measures(whole))
    found = {(it.kind, it.name, it.finding) for it in overall}
    own = (it for it in _measures(each) if it.finding != "not distinguishable")
    return overall + [it for it in own if (it.kind, it.name, it.finding) not in found]


def _values(side: Runs, key: _Key) -> dict[str, tuple[float | None, ...]]:
    by_item = ((item, tuple(it for run in runs for it in run.value(key))) for item, runs in side.items())
    return {item: shared(values) for item, values in by_item if values}


def _keys(old: Runs, new: Runs) -> list[_Key]:
    keys: dict[_Key, None] = {}
    failing: dict[str, list[int]] = defaultdict(list)
    for at, run in enumerate(run for side in (new, old) for runs in side.values() for run in runs):
        keys |= dict.fromkeys(run.keys)
        for check in run.failed_checks:
            failing[check].append(at)
    # If two checks fail on the same runs, keep the name that includes the expected values.
    names = {tuple(failing[it]): it for it in sorted(failing, key=lambda it: (-it.count("..."), it))}
    counts = Counter({name: len(runs) for runs, name in names.items() if len(runs) >= MIN_FAILURES})
    return [*keys, *(("check", name) for name, _ in counts.most_common(MAX_CHECKS))]


def _measures(family: _Family) -> Iterator[Measure]:
    tests = each_measure(list(family.values()))
    for (((kind, name), scenario), sides), test in zip(family.items(), tests, strict=True):
        old, new = sides.means()
        yield Measure(**dict(test), kind=kind, name=one_line(name, 200), scenario=scenario, old=old, new=new)
