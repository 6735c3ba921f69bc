"""What a watch reports: its counts, alarms and roll-out decision."""

from typing import Literal, Self

from pydantic import BaseModel, Field, PrivateAttr

from judge.common.text import plural
from judge.core.result import Result
from judge.core.viewing import HasPage, HasText
from judge.reports.about import JudgeInfo
from judge.stats.figure import Figure
from judge.stats.rates import Gate
from judge.store.results import SavedReport
from judge.watching.state import Alarm, Counts, Trend

Decision = Literal["promote", "hold", "roll back"]


class VersionRate(BaseModel, frozen=True):
    rows: int
    pass_rate: Figure


class WatchReport(HasText, HasPage, Counts):
    """The counts are of all runs of this watch."""

    source: str
    name: str | None
    judges: list[JudgeInfo]
    pass_rate: Figure
    """As judged, of the decided rows. The interval counts each conversation once, and is not sequential."""
    min_pass_rate: float | None
    alarm_bar: float | None
    """`min_pass_rate` as the judge would show it, given the errors that its calibration measured."""
    alarms: list[Alarm]
    outcome: Gate
    """`failed` after an alarm. With a roll-out, it follows the decision."""
    outcome_reason: str
    waiting: int
    """Traces that are not yet whole, and rows that wait their turn or for the judge's provider."""
    waiting_for_judge: int
    """Those of `waiting` that wait for the provider."""
    unsent: dict[str, int]
    rollout: Decision | None = None
    rollout_reason: str | None = None
    difference: Figure | None = None
    """The new pass rate less the old, with an interval that holds however often it is read."""
    rows_needed: int | None = None
    """On `hold`: about how many more scored rows would decide it, if the rates stay as they are."""
    versions: dict[str, VersionRate] = {}
    """The old version and the new."""
    cost_usd: float | None
    spent_usd: float | None
    """What this run added."""
    report: str
    failing_report: str
    """The ids of the report of all scored rows, and of the report of the rows that did not pass."""
    store: str | None
    notes: list[str]
    trend: Trend = Field(exclude=True)
    _failing: SavedReport = PrivateAttr()

    def reading_from(self, failing: SavedReport) -> Self:
        self._failing = failing
        return self

    def failing_rows(self, count: int = 100) -> list[Result]:
        """The latest results that did not pass, newest first."""
        return self._failing.latest(count)

    def status_line(self) -> str:
        parts = [f"{plural(self.rows, 'row')} scored", f"pass rate {self.pass_rate.show('.1%')}"]
        counts = {
            "unscored": self.unscored,
            "not sampled": self.not_sampled,
            "waiting": self.waiting,
            "bad records": self.bad_records,
            "requests refused": self.refused_requests,
            "messages unsent": sum(self.unsent.values()),
            "alarms": self.alarm_count,
        }
        parts += [f"{name}: {count:,}" for name, count in counts.items() if count]
        return ", ".join(parts) + (
            f". {self.rollout.capitalize()}: {self.rollout_reason}" if self.rollout else ""
        )
