"""A report's figures, gathered one result at a time."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from pydantic import BaseModel, Field

from judge.common.costs import total_cost
from judge.core.result import Result
from judge.core.run import Usage
from judge.reports.about import About
from judge.reports.breakdown import Breakdown, break_down, gate_on_slices
from judge.reports.causes import Cause, CauseTally
from judge.reports.corrected import Corrected
from judge.reports.ineffective_checks import IneffectiveChecks
from judge.reports.part_rates import Part, PartRates
from judge.reports.retrieval import RetrievalSummary, RetrievalTally
from judge.reports.scenarios import ScenarioSummary, ScenarioTally
from judge.reports.simulated import SimulatedUsers
from judge.stats.figure import Figure
from judge.stats.rates import Gate, clustered_rate, gate
from judge.stats.repeats import pass_k
from judge.store.results import SavedReport

BINS = 10
MAX_NOTES = 20
# Asking again cannot change these.
_LASTING_CAUSES = ("missing_field", "unreadable", "too_long", "abstained")


class JudgeSummary(BaseModel, frozen=True, defer_build=True):
    scored: int
    unscored: dict[str, int]
    """How many verdicts have no score, by cause."""
    mean_score: float | None
    histogram: list[int]
    """How many scores fall in each tenth from 0.0 to 1.0."""
    min_score: float | None
    min_score_from: str
    stages: dict[str, int] = {}
    """Of a cascade: how many rows each stage answered."""
    mean_spread: float | None = None
    """Of a panel or of samples."""
    claims: int = 0
    """How many claims it checked."""
    pass_rate: Figure = Figure(value=None, why="no rows")
    """Of the rows that this judge decided."""
    criteria: dict[str, Figure] = {}
    """The pass rate of each. A criterion passes from 0.5, and a penalty below 0.5."""


class Summary(BaseModel, frozen=True, defer_build=True):
    rows: int
    passed: int
    failed: int
    incomplete: int
    unscored: int
    pass_rate: Figure
    """Of the rows that were decided: an incomplete one is a fail, and an unscored one is left out."""
    corrected: Corrected | None = None
    """The pass rate with the judge's errors taken out, where labels or a calibration allow."""
    forbidden: int
    """Rows in which something happened that must never happen."""
    split: int = 0
    """Rows that some members of a panel, or some samples, passed and others failed."""
    causes: list[Cause] = []
    """Why rows failed, the commonest first."""
    gate: Gate
    gate_reason: str
    judges: dict[str, JudgeSummary]
    checks: dict[str, Figure] = {}
    """The pass rate of each kind of check, among the rows that have it."""
    by: dict[str, Breakdown] = {}
    usage: Usage
    cost_usd: float | None
    """What the verdicts first cost. None if a price is unknown."""
    spent_usd: float | None
    """What this run added, attempts whose outcome is unknown included."""
    reused: int
    """Replies that came from the store, at no cost."""
    notes: list[str]
    scenarios: list[ScenarioSummary] = []
    pass_k: dict[int, Figure] = {}
    """For a suite: the chance that k tries of a task all pass."""
    retrieval: RetrievalSummary | None = Field(default=None, exclude_if=lambda it: it is None)
    simulated_users: SimulatedUsers | None = None

    def with_part_rates(self, rates: Mapping[Part, Figure]) -> "Summary":
        found = defaultdict[tuple[str, str], dict[str, Figure]](dict)
        for (kind, judge, name), rate in rates.items():
            found[kind, judge][name] = rate
        judges = {}
        for name, it in self.judges.items():
            rate = found["judge", name].get("", it.pass_rate)
            judges[name] = it.model_copy(update={"pass_rate": rate, "criteria": found["criterion", name]})
        return self.model_copy(update={"judges": judges, "checks": found["check", ""]})


class _Scores:
    def __init__(self) -> None:
        self.total = 0.0
        self.histogram = [0] * BINS
        self.causes = Counter[str]()
        self.stages = Counter[str]()
        self.spread, self.pooled = 0.0, 0
        self.claims = 0


class Tally:
    def __init__(self, about: About) -> None:
        self.about = about
        self.statuses = Counter[str]()
        self.notes = dict.fromkeys(about.notes)
        self._scores = {judge.name: _Scores() for judge in about.judges}
        self._forbidden = self._unverified = self._own_min_scores = self._split = 0
        self._scenarios = ScenarioTally(about)
        self._retrieval = RetrievalTally(is_suite=bool(about.scenarios))
        self._ineffective = IneffectiveChecks(about)
        self._parts = PartRates(about)
        self._causes = CauseTally(about)
        self.corrected: Corrected | None = None
        self._users: SimulatedUsers | None = None
        self._tokens = Counter[str]()
        self._cost: float | None = 0.0

    @property
    def rows(self) -> int:
        return self.statuses.total()

    @property
    def worth_resuming(self) -> bool:
        return any(
            cause not in _LASTING_CAUSES for scores in self._scores.values() for cause in scores.causes
        )

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        if self.about.scenarios:
            self._scenarios.add(result)
        self._retrieval.add(result)
        self._ineffective.add(result)
        self._parts.add(result)
        if result.run.user:
            self._users = (self._users or SimulatedUsers()).plus(result.run.user)
        self._causes.add(result)
        self._forbidden += bool(result.forbidden)
        self._unverified += bool(result.unverified)
        self._split += result.split
        self._own_min_scores += result.case.min_score is not None
        for name, verdict in result.verdicts.items():
            scores = self._scores.get(name) or self._scores.setdefault(name, _Scores())
            if verdict.score is None:
                scores.causes[str(verdict.error)] += 1
            else:
                scores.total += verdict.score
                scores.histogram[min(int(verdict.score * BINS + 1e-9), BINS - 1)] += 1
            scores.claims += len(verdict.claims)
            if verdict.stage:
                scores.stages[verdict.stage] += 1
            if verdict.spread is not None:
                scores.spread, scores.pooled = scores.spread + verdict.spread, scores.pooled + 1
            for kind, tokens in vars(verdict.usage).items():
                self._tokens[kind] += tokens
            self._cost = total_cost((self._cost, verdict.cost_usd))
            if verdict.notes and len(self.notes) < MAX_NOTES:
                self.notes |= dict.fromkeys(verdict.notes)

    def summary(self, saved: SavedReport, spent_usd: float | None = None, reused: int = 0) -> Summary:
        scenarios = self._scenarios.summaries()
        tries = [[wording.tries for wording in it.wordings] for it in scenarios if it.wordings]
        groups = [self._scenarios.groups[it.name] for it in scenarios if it.wordings]
        ks = sorted({*range(1, min(self.about.repeats, 10)), self.about.repeats}) if scenarios else []
        outcome, reason = self._gate(scenarios)
        about = self.about
        by = {column: break_down(saved, about, column, scenarios) for column in about.by}
        if about.every_slice and about.min_pass_rate is not None:
            finished = self.rows >= about.planned
            outcome, reason = gate_on_slices((outcome, reason), by, about.min_pass_rate, finished=finished)
        return Summary(
            rows=self.rows,
            passed=self.statuses["passed"],
            failed=self.statuses["failed"],
            incomplete=self.statuses["incomplete"],
            unscored=self.statuses["unscored"],
            pass_rate=clustered_rate(saved.clusters()),
            corrected=self.corrected,
            forbidden=self._forbidden,
            split=self._split,
            causes=self._causes.causes(),
            gate=outcome,
            gate_reason=reason,
            judges={name: self._judge(name, scores) for name, scores in self._scores.items()},
            by=by,
            usage=Usage(**self._tokens),
            cost_usd=self._cost,
            spent_usd=spent_usd,
            reused=reused,
            notes=[*self.notes, *self._ineffective.notes()],
            scenarios=scenarios,
            retrieval=self._retrieval.summary(),
            simulated_users=self._users,
            pass_k={k: pass_k(tries, k, groups) for k in ks},
        ).with_part_rates(self._parts.rates())

    def _judge(self, name: str, scores: _Scores) -> JudgeSummary:
        info = next((judge for judge in self.about.judges if judge.name == name), None)
        scored = sum(scores.histogram)
        source = info.min_score_from if info else "case"
        return JudgeSummary(
            scored=scored,
            unscored=scores.causes,
            mean_score=scores.total / scored if scored else None,
            histogram=scores.histogram,
            min_score=info and info.min_score,
            min_score_from=f"case where set, else {source}" if self._own_min_scores and info else source,
            stages=scores.stages,
            claims=scores.claims,
            mean_spread=scores.spread / scores.pooled if scores.pooled else None,
        )

    def _gate(self, scenarios: list[ScenarioSummary]) -> tuple[Gate, str]:
        if self._forbidden:
            return "failed", f"something forbidden happened in {self._forbidden:,} of {self.rows:,} runs"
        bar = 1.0 if self.about.min_pass_rate is None else self.about.min_pass_rate
        # A job that was cut short has rows still to come.
        count, passed = self.about.planned, self.statuses["passed"]
        unknown = self.statuses["unscored"] + count - self.rows
        noun, open_ones = "rows", "unscored"
        if scenarios:
            statuses = Counter(scenario.status for scenario in scenarios)
            count, passed, unknown = len(scenarios), statuses["passed"], statuses["inconclusive"]
            noun, open_ones = "scenarios", "inconclusive"
        outcome = gate(passed, unknown, count, bar)
        reason = f"{passed:,} of {count:,} {noun} passed, and {bar * 100:g}% must"
        if self.about.gate_on == "corrected":
            if self.corrected is None:
                return "inconclusive", "the job did not finish, so there is no corrected pass rate"
            outcome, reason = self.corrected.gate(count, bar)
        elif outcome == "inconclusive":
            return outcome, f"{reason}; the {unknown:,} {open_ones} could tip it"
        elif self.corrected:
            reason += "; that is the rate as judged, and --gate-on corrected takes the other"
        if outcome == "passed" and self._unverified:
            return "inconclusive", f"a forbidden action cannot be ruled out in {self._unverified:,} runs"
        return outcome, reason
