"""What a watch remembers between runs, in a size that does not grow with its rows."""

import time
from typing import Literal

from pydantic import BaseModel, Field

from judge.stats.rates import Gate
from judge.stats.sequential import Detector

AlarmKind = Literal["pass_rate", "forbidden", "unscored", "quiet"]
MAX_POINTS = 120
MAX_POINT_ROWS = 5120


class AlarmExample(BaseModel, frozen=True):
    id: str
    input: str
    output: str
    why: str


class Alarm(BaseModel, frozen=True):
    kind: AlarmKind
    row: int
    """How many rows had been scored when it was raised."""
    time: str
    """Of the row that raised it, where rows have times."""
    reason: str
    examples: list[AlarmExample] = []


class Counts(BaseModel):
    rows: int = 0
    """Those that were scored: the four statuses together."""
    passed: int = 0
    failed: int = 0
    incomplete: int = 0
    unscored: int = 0
    forbidden: int = 0
    """Rows, sampled or not, in which something happened that must never happen."""
    unverified: int = 0
    """Rows in which that cannot be ruled out."""
    over_cap: int = 0
    """Rows that no judge saw because a spending cap was reached."""
    not_sampled: int = 0
    """Rows that got only the checks."""
    bad_records: int = 0
    repeated: int = 0
    """Rows that came again, and traces of which spans came after they were graded."""
    other_traces: int = 0
    """Traces that used no model, or have no span of the name that was asked for."""
    refused_requests: int = 0
    """Requests that were told to come back later, because the backlog was full."""
    unread_bytes: int = 0
    """Of files that were removed before they were read to the end."""
    dropped_messages: int = 0
    """Scores and alarms that could not be sent, and were given up."""
    alarm_count: int = 0


class TrendPoint(BaseModel):
    """A stretch of scored rows, which is one point of the trend."""

    time: str
    rows: int = 0
    passed: int = 0
    unscored: int = 0


class Trend(BaseModel):
    """As rows come, neighbouring points are merged. Once they are large, the oldest are dropped instead."""

    point_rows: int = 20
    rows_before: int = 0
    latest: str = ""
    """The time of the last row."""
    points: list[TrendPoint] = []

    def add(self, time: str, passed: bool, unscored: bool) -> None:
        if not self.points or self.points[-1].rows >= self.point_rows:
            self._make_room()
            self.points.append(TrendPoint(time=time))
        point, self.latest = self.points[-1], time
        point.rows += 1
        point.passed += passed
        point.unscored += unscored

    def _make_room(self) -> None:
        if len(self.points) < MAX_POINTS:
            return
        if self.point_rows >= MAX_POINT_ROWS:
            self.rows_before += self.points.pop(0).rows
            return
        self.points, self.point_rows = self.merged(2), self.point_rows * 2

    def merged(self, size: int) -> list[TrendPoint]:
        """With each `size` points as one."""
        groups = (self.points[at : at + size] for at in range(0, len(self.points), size))
        names = ("rows", "passed", "unscored")
        return [
            TrendPoint(time=group[0].time, **{name: sum(getattr(it, name) for it in group) for name in names})
            for group in groups
        ]


class VersionCounts(BaseModel):
    """One side of a roll-out. A conversation is one unit, which passes by the share of its rows that do."""

    rows: int = 0
    unscored: int = 0
    over_cap: int = 0
    """Rows that came while a spending cap kept the judges from them. They are not among `rows`."""
    units: int = 0
    passes: float = 0
    forbidden: int = 0
    unverified: int = 0


class State(BaseModel):
    format: Literal[1] = 1
    created: float = Field(default_factory=time.time)
    sheet: int = 0
    report: int = 0
    failing_report: int = 0
    columns: list[str] = []
    positions: int = 0
    """How many rows have been saved."""
    marks: list[tuple[float, int]] = []
    """Times, with the positions that had been reached by then, to prune by."""
    counts: Counts = Field(default_factory=Counts)
    reported: Counts | None = None
    """The counts when a run last gave an outcome. What a killed run found decides the next run's."""
    forbids: bool = False
    """Whether the checks forbid an action, which any record that is not read could then hide."""
    units: int = 0
    """The decided rows, with each conversation counted once."""
    untested: int = 0
    """The decided rows that came too late in their conversation to count towards an alarm."""
    cost_usd: float | None = 0
    trend: Trend = Field(default_factory=Trend)
    detectors: dict[str, Detector] = {}
    examples: dict[str, list[AlarmExample]] = {}
    since_alarm: tuple[int, int] | None = None
    """The passes and the decided rows since the last alarm on the pass rate, until they meet the bar."""
    judge_answers: bool = True
    """Whether the latest row that a judge was asked about got a score."""
    last_arrival: float | None = None
    is_quiet: bool = False
    old: VersionCounts = Field(default_factory=VersionCounts)
    new: VersionCounts = Field(default_factory=VersionCounts)
    no_version: VersionCounts = Field(default_factory=VersionCounts)
    """Rows that name no version, such as traces that lost their root. They may be the new version's."""
    other_versions: list[str] = []
    outcome: tuple[Gate, str] = ("inconclusive", "no row has come")
    """Of the last run that had something new."""
