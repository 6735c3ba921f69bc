"""Saves graded rows as two reports, for `show`, `review` and `draft`: all, and the failing ones."""

import time
from collections.abc import Callable, Sequence

from judge.common.json_text import json_bytes
from judge.core.result import Result
from judge.files.read import Record
from judge.jobs.job import Job
from judge.judging.base import BaseJudge
from judge.store.results import SavedReport
from judge.store.sheets import new_sheet
from judge.store.watches import SavedWatch
from judge.watching.state import State

MAX_COLUMNS = 1000
MARKS_PER_KEEP = 100


class SavedRows:
    def __init__(
        self,
        job: Job,
        judges: Sequence[BaseJudge],
        saved: SavedWatch,
        state: State,
        source: str,
        note: Callable[[str], None],
    ) -> None:
        self._saved, self._state, self._keep = saved, state, job.options["keep_days"] * 86400
        about = job.describe(judges, kind="score", source=source, planned=0, whole=False, watched=True)
        for text in about.notes:
            note(text)
        only_failing = "These are only the rows that did not pass, sampled or not."
        failing = {"name": f"{about.name or source} (failing)", "notes": [only_failing, *about.notes]}
        self._abouts = [about, about.model_copy(update=failing)]
        if not (saved.has_report(state.report) and saved.has_report(state.failing_report)):
            # At the first run, or after `judge prune`. The report of all rows is made second, to be `last`.
            state.sheet = new_sheet(job.store)
            state.failing_report, state.report = (
                SavedReport.create(job.store, it.name, it.model_dump_json(), state.sheet).id
                for it in reversed(self._abouts)
            )
        self._reports = [SavedReport(job.store, id) for id in (state.report, state.failing_report)]
        self._sizes = [report.count() for report in self._reports]
        self._columns = dict.fromkeys(state.columns)
        self.judges = about.judges

    def add(self, record: Record, result: Result, *, sampled: bool) -> None:
        position = self._state.positions
        self._state.positions += 1
        if not sampled and result.passed:
            return
        self._saved.add_record(self._state.sheet, position, record.place, json_bytes(record.values).decode())
        if not self._columns.keys() >= record.values.keys() and len(self._columns) < MAX_COLUMNS:
            self._columns |= dict.fromkeys(record.values)
        for at, belongs in enumerate((sampled, not result.passed)):
            if belongs:
                self._reports[at].add(position, result, result.case.group)
                self._sizes[at] += 1

    def describe(self) -> None:
        """Queues the reports' headings, as they now stand."""
        self._state.columns = list(self._columns)
        for report, about, size in zip(self._reports, self._abouts, self._sizes, strict=True):
            heading = about.model_copy(update={"planned": size, "columns": self._state.columns})
            self._saved.describe_report(report.id, heading.model_dump_json())

    def prune(self) -> None:
        """Removes the rows that were saved over `keep_days` ago. The counts and the trend keep them."""
        now, state = time.time(), self._state
        if not state.marks or now - state.marks[-1][0] >= self._keep / MARKS_PER_KEEP:
            state.marks.append((now, state.positions))
        if old := [position for at, position in state.marks if at <= now - self._keep]:
            self._saved.prune(state.sheet, (state.report, state.failing_report), old[-1], now - self._keep)
            del state.marks[: len(old)]
            self._sizes = [report.count() for report in self._reports]
            self.describe()
