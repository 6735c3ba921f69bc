"""Reports a watch's status at its start, while it runs and at its end, and decides its outcome."""

import time
from typing import Any

from judge.common.text import plural
from judge.core.viewing import views
from judge.jobs.job import Job
from judge.reports.about import JudgeInfo
from judge.stats.rates import Gate, wilson
from judge.store.results import SavedReport
from judge.store.watches import SavedWatch
from judge.watching.alarm_bar import Bars
from judge.watching.report import WatchReport
from judge.watching.rollout import rollout_fields, unread_input
from judge.watching.state import Alarm, State

MAX_ALARMS = 1000
MAX_NOTES = 20
SHOW_SECONDS = 30
_FEW_CONVERSATIONS = (
    "Most rows belong to a few long conversations, which count as little evidence, so an alarm would be "
    "slow. If the rows are independent, give --map group="
)
_OUTCOMES: dict[str, Gate] = {"promote": "passed", "hold": "inconclusive", "roll back": "failed"}


class Reporter:
    def __init__(
        self, job: Job, saved: SavedWatch, state: State, source: str, min_pass_rate: float | None, bars: Bars
    ) -> None:
        self._job, self._saved, self._state, self._source = job, saved, state, source
        self._min_pass_rate, self._bars = min_pass_rate, bars
        self._before = state.reported = state.reported or state.counts.model_copy()
        self._shown_at, self._shown = time.monotonic(), ""
        self._notes: list[str] = []

    def note(self, text: str) -> None:
        """Says it once, and keeps it for the report."""
        if text not in self._notes and len(self._notes) < MAX_NOTES:
            self._notes.append(text)
            self._job.say(text)

    def announce_start(self, judges: list[JudgeInfo]) -> None:
        for judge in judges:
            self._job.say(f"Judge: {judge.name}" + (f", on {judge.model}" if judge.model else ""))
        if rows := self._state.counts.rows:
            self._job.say(f"Carrying on after {plural(rows, 'row')}.")
        for text in self._bars.notes:
            self.note(text)
        if self._min_pass_rate is None and not self._job.options.get("rollout"):
            self.note("With no --min-pass-rate, there is no alarm on the pass rate.")
        if not judges and self._job.options["sample_rate"] < 1:
            self.note("--sample-rate picks rows for a judge. With checks alone, every row is scored.")

    def is_time_to_show(self) -> bool:
        return time.monotonic() - self._shown_at >= SHOW_SECONDS

    def show(self, report: WatchReport) -> None:
        """A line on stderr, and the page, if anything has changed."""
        if (line := report.status_line()) != self._shown:
            self._job.say(line)
            try:
                self._write_page(report)
            except OSError as error:
                self.note(f"Cannot write the page: {error.strerror}.")
        self._shown_at, self._shown = time.monotonic(), line

    def conclude(self, report: WatchReport) -> None:
        self._write_page(report)
        self._state.outcome, self._state.reported = self._outcome(), self._state.counts.model_copy()

    def _write_page(self, report: WatchReport) -> None:
        if path := self._job.options.get("html"):
            views().write_page(path, report)

    def report(self, judges: list[JudgeInfo], unsent: dict[str, int], unfinished: str | None) -> WatchReport:
        """`unfinished` says what a later run has to read or grade before there can be a pass."""
        state, counts, options = self._state, self._state.counts, self._job.options
        decided = counts.rows - counts.unscored
        units = min(max(state.units, 1), decided)
        rate = wilson(units * counts.passed / max(decided, 1), units)
        if state.untested > max(decided / 2, 100):
            self.note(_FEW_CONVERSATIONS)
        outcome, reason = self._outcome()
        if unfinished and outcome == "passed":
            outcome, reason = "inconclusive", unfinished
        rollout: dict[str, Any] = {}
        if column := options.get("rollout"):
            names = options["old"], options["new"]
            rollout = rollout_fields(state, column, names, self._bars.margin, unfinished)
            outcome, reason = _OUTCOMES[rollout["rollout"]], rollout["rollout_reason"]
        report = WatchReport(
            **counts.model_dump(),
            **rollout,
            source=self._source,
            name=options.get("name"),
            judges=judges,
            pass_rate=rate.model_copy(update={"value": counts.passed / decided}) if decided else rate,
            min_pass_rate=self._min_pass_rate,
            alarm_bar=self._bars.pass_rate,
            alarms=list(map(Alarm.model_validate_json, self._saved.alarms(MAX_ALARMS))),
            outcome=outcome,
            outcome_reason=reason,
            waiting=self._saved.count_waiting(),
            waiting_for_judge=self._saved.count_held(),
            unsent=unsent,
            cost_usd=state.cost_usd,
            spent_usd=self._job.account.spent_usd,
            report=str(state.report),
            failing_report=str(state.failing_report),
            store=self._job.store.path and str(self._job.store.path),
            notes=self._notes,
            trend=state.trend,
        )
        return report.reading_from(SavedReport(self._job.store, state.failing_report))

    def _outcome(self) -> tuple[Gate, str]:
        """This run's outcome. A run that finds nothing new repeats the last outcome."""
        state, counts, before = self._state, self._state.counts, self._before
        if raised := counts.alarm_count - before.alarm_count:
            return "failed", f"{plural(raised, 'new alarm')}"
        if state.since_alarm is not None:
            return "failed", "the pass rate has not been back at the bar since the last alarm"
        if state.is_quiet:
            return "failed", "no row has come since the last alarm"
        rows, unscored = counts.rows - before.rows, counts.unscored - before.unscored
        bad = counts.bad_records - before.bad_records
        records = bad + rows + counts.not_sampled - before.not_sampled
        if bad > self._job.options["max_unscored"] * records:
            return "inconclusive", f"no alarm, but {bad:,} of {plural(records, 'record')} could not be read"
        if state.forbids and (unread := unread_input(counts, before)):
            return "inconclusive", f"a forbidden action cannot be ruled out in {unread}"
        if not rows and counts.not_sampled == before.not_sampled:
            outcome, reason = state.outcome
            return outcome, "no new row has come, so it is as at the last run" if counts.rows else reason
        if unverified := counts.unverified - before.unverified:
            return "inconclusive", f"a forbidden action cannot be ruled out in {plural(unverified, 'row')}"
        if over_cap := counts.over_cap - before.over_cap:
            return "inconclusive", f"a spending cap kept the judges from {plural(over_cap, 'row')}"
        if counts.rows == counts.unscored or 0 < rows == unscored:
            return "inconclusive", "no row got a score"
        if unscored and self._min_pass_rate is None:
            return "inconclusive", f"no alarm, but {plural(unscored, 'row')} got no score"
        return "passed", "no new alarm"
