"""A ranking of systems."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from judge.core.viewing import HasPage, HasText
from judge.reports.score_kinds import ScoreKind
from judge.stats.figure import Figure
from judge.stats.rates import Gate

if TYPE_CHECKING:
    import pandas as pd

Method = Literal["winners", "scores", "pairwise"]


class Place(BaseModel, frozen=True, defer_build=True):
    system: str
    rating: Figure
    """Bradley-Terry, in log-odds, centred on 0."""
    rank_low: int
    rank_high: int
    """From `rank_low`, the best, to this is a 95% range for the system's rank."""


class RankedSystem(Place, frozen=True):
    rank: int
    rows: int
    comparisons: int
    win_rate: float
    """Against the systems that it met, with a tie as half a win."""
    pass_rate: Figure | None = None
    mean_score: float | None = None
    forbidden: int = 0
    cost_usd: float | None = None
    """The mean for one answer of the system, not of the judge."""
    seconds: float | None = None
    """The median for one answer."""
    length: float | None = None
    """The mean, in characters."""
    gate: Gate | None = None
    report: str | None = None
    """Where the system has a report of its own."""


class LabelAgreement(BaseModel, frozen=True, defer_build=True):
    ranking: list[Place]
    """By people's labels alone."""
    comparisons: int
    kendall_tau: float | None
    """Between the two orders: 1 when they are the same, and -1 when one is the other reversed."""
    pairs: Figure
    """The share of labelled pairs on which the winner is the label."""
    contradicted: list[tuple[str, str]]
    """The first is surely better by the labels, and is rated lower here."""


class GridCell(BaseModel, frozen=True, defer_build=True):
    status: Gate
    passed: int
    runs: int
    forbidden: int


class Ranking(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    source: str
    method: Method
    score_kind: ScoreKind | None = None
    """Of each system's `mean_score`, if there are judges and they all give one kind."""
    ranking: list[RankedSystem]
    """Best first."""
    not_told_apart: list[tuple[str, str]]
    """Neighbours whose order may be chance."""
    at_equal_length: list[Place] = []
    """With the answers' length as a covariate, where it is known."""
    labels: LabelAgreement | None = None
    grid: dict[str, dict[str, GridCell]] = {}
    """For suites: by scenario, then by system."""
    comparisons: int
    groups: int
    unscored: int
    cost_usd: float | None = 0.0
    """What the verdicts first cost."""
    spent_usd: float | None = 0.0
    notes: list[str] = []
    seed: int = 0
    report: str | None = None
    """The stored report of the rows or pairs that were judged."""

    def __getitem__(self, system: str) -> RankedSystem:
        return {it.system: it for it in self.ranking}[system]

    @property
    def best(self) -> list[str]:
        """Every system that may be the best."""
        return [it.system for it in self.ranking if it.rank_low == 1]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(
            it.model_dump()
            | {"rating": it.rating.value, "rating_low": it.rating.low, "rating_high": it.rating.high}
            | {"pass_rate": it.pass_rate and it.pass_rate.value}
            for it in self.ranking
        ).set_index("system")

    def __repr__(self) -> str:
        return f"Ranking({', '.join(repr(it.system) for it in self.ranking)})"
