"""The results of one job."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from judge.common.atomic import atomic
from judge.common.errors import GateError, InputError, suggest
from judge.common.formatted import from_formats
from judge.common.text import harmless
from judge.core.result import Result
from judge.core.viewing import HasPage, HasText
from judge.files.write import check_destination, write_table
from judge.reports import columns
from judge.reports.about import About
from judge.reports.breakdown import Breakdown, break_down
from judge.reports.causes import Cause, count_causes
from judge.reports.columns import Details, ResultSummary
from judge.reports.file import ReportFile, in_memory, names_a_file, read_report, report_json
from judge.reports.part_rates import PartRates
from judge.reports.summary import Summary, Tally
from judge.stats.figure import Figure
from judge.stats.rates import Gate
from judge.stats.repeats import pass_k
from judge.store.database import DEFAULT_PATH, Store
from judge.store.results import SavedReport

if TYPE_CHECKING:
    import pandas as pd

LAST_GOOD = "last-good"
Only = Literal["passed", "failed", "incomplete", "unscored", "abstained", "split"]


def kind_test(only: Only | None) -> Callable[[Result | ResultSummary], bool]:
    if only is not None and only not in get_args(Only):
        raise InputError(f"Rows cannot be picked as {only!r}. {suggest(str(only), get_args(Only))}")
    if only == "abstained":
        return lambda row: any(verdict.error == only for verdict in row.verdicts.values())
    return lambda row: row.split if only == "split" else only in (None, row.status)


class Report(HasText, HasPage, Sequence[Result]):
    """Results in the order of the input, read from the store as they are needed."""

    def __init__(self, saved: SavedReport, id: str | None = None, *, brief: bool = False) -> None:
        """`brief` is for lists of reports: no results are read to fill in what an older summary lacks."""
        self.saved, self._brief = saved, brief
        self.id = id or str(saved.id)
        self._about, self._summary = saved.heading()
        self.about = About.model_validate_json(self._about)

    @classmethod
    def load(cls, report: str | int | Path = "last", store: str | Path = DEFAULT_PATH) -> "Report":
        """By id or name, `last`, `last-good` (of the last report's suite), or a file that `save` wrote."""
        found = open_report(report, store, pairwise=False)
        if found.about.kind == "pairwise":
            raise InputError(
                f"Report {found.id} is of pairs, and has no pass rate. See `judge show {found.id}`."
            )
        return found

    def save(self, path: str | Path) -> None:
        """Writes all of it, except the judge's prompts and raw replies, as one JSON file."""
        check_destination(path, self.saved.store.path)
        with atomic(path) as file:
            file.writelines(self._json())

    def _json(self) -> Iterator[bytes]:
        return report_json(self.saved, self.about, self.summary, self.finished)

    def find(self, row: str) -> list[Result]:
        """The results with this id or scenario's name, or else the one with this number, from 1."""
        if results := self.saved.named(row):
            return results
        if row.isdecimal() and len(row) < 20 and 1 <= int(row) <= len(self):
            return [self[int(row) - 1]]
        raise InputError(
            f"Report {self.id} has no row {row!r}. Give an id, or a number from 1 to {len(self)}."
        )

    def only(self, kind: Only) -> list[Result]:
        """Those with a status, those on which a judge `abstained`, or those on which a panel was `split`."""
        return list(filter(kind_test(kind), self))

    @property
    def gated(self) -> bool:
        """Recorded rows have a gate only with a `min_pass_rate`, or when something forbidden happened."""
        return self.about.min_pass_rate is not None or self.summary.forbidden > 0

    @property
    def finished(self) -> bool:
        return self._summary is not None or self.about.watched

    @cached_property
    def summary(self) -> Summary:
        if self._summary is not None:
            stored = Summary.model_validate_json(self._summary)
            if self._brief or "checks" in stored.model_fields_set:
                return stored
            parts = PartRates(self.about)
            for result in self:
                parts.add(result)
            return stored.with_part_rates(parts.rates())
        tally = Tally(self.about)
        for result in self:
            tally.add(result)
        summary = tally.summary(self.saved)
        if self.about.watched and summary.rows == self.about.planned:
            self.saved.keep_summary(self._about, summary.model_dump_json())
        return summary

    @cached_property
    def causes(self) -> list[Cause]:
        """Why rows failed, the commonest first. A summary that an older version stored lacks them."""
        if self.summary.causes or not (self.summary.failed or self.summary.incomplete):
            return self.summary.causes
        return count_causes(self, self.about)

    @property
    def gate(self) -> Gate:
        """`passed`, `failed`, or `inconclusive` when the unscored rows could tip it."""
        return self.summary.gate

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if self.gate != "passed":
            worst = [result for result in self.saved.lowest(10) if not result.passed]
            lines = dict.fromkeys(harmless(f"  {it.name}: {why}") for it in worst for why in it.failures)
            outcome = "failed" if self.gate == "failed" else "is inconclusive"
            raise GateError("\n".join([f"The gate {outcome}: {self.summary.gate_reason}.", *lines]))

    def by(self, column: str) -> Breakdown:
        """The pass rate of each value of a column or of each tag, worst first. It makes no call."""
        stored = self.summary.by.get(column)
        return stored or break_down(self.saved, self.about, column, self.summary.scenarios)

    def with_breakdowns(self, *columns: str) -> "Report":
        """A copy whose summary, text and page are broken down by these columns too."""
        other = Report(self.saved, self.id)
        by = self.summary.by | {column: self.by(column) for column in columns}
        other.summary = self.summary.model_copy(update={"by": by})
        return other

    def pass_k(self, k: int) -> Figure:
        """The chance that k tries of a task all pass. Recorded rows of one `group` are tries of one task."""
        tasks: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        groups: dict[str, str] = {}
        for result in self:
            task = result.name if self.about.scenarios else result.case.group or result.name
            groups[task] = result.case.group or task
            tasks[task][result.wording][result.status] += 1
        tries = [[(n["passed"], n["unscored"], n.total()) for n in task.values()] for task in tasks.values()]
        return pass_k(tries, k, list(groups.values()))

    def to_pandas(self) -> "pd.DataFrame":
        """The rows with their results, as in an output file."""
        import pandas as pd

        frame = pd.DataFrame(self.table_rows(), columns=self.table_columns())
        numbers = [it for it in columns.added(self._judges) if it.startswith(("judge_score", "judge_cost"))]
        return frame.astype(dict.fromkeys(numbers, "Float64"))

    def export(self, out: str | Path, only: Only | None = None, *, bom: bool = False) -> None:
        """Writes the rows with their results, in the format that the file's name says.

        `bom` starts a CSV or TSV file with the mark by which Excel knows that it is UTF-8.
        """
        write_table(out, self.table_columns(), self.table_rows(only), bom=bom)

    @cached_property
    def _judges(self) -> list[str]:
        return list(self.summary.judges)

    @cached_property
    def _details(self) -> Details:
        return columns.details(self.summary)

    def table_columns(self) -> list[str]:
        of_runs = [*columns.OF_RUNS, "messages"] if self.about.has_conversations else columns.OF_RUNS
        own = self.about.columns or of_runs
        return list(dict.fromkeys([*own, *columns.added(self._judges), *self._details]))

    def table_rows(self, only: Only | None = None) -> Iterator[dict[str, Any]]:
        wanted = kind_test(only)
        for _, cells, text in self.saved.texts():
            if wanted(outcome := ResultSummary.model_validate_json(text)):
                row = from_formats(json.loads(cells)) if cells else columns.run_cells(text)
                details = {column: read(outcome) for column, read in self._details.items()}
                yield row | columns.added_cells(outcome, self._judges) | details

    def __reduce__(self) -> tuple[Any, ...]:
        """It goes to another process as plain data, with no tie to the store."""
        return _from_json, (b"".join(self._json()), self.id)

    def __iter__(self) -> Iterator[Result]:
        return self.saved.results()

    def __len__(self) -> int:
        return self.summary.rows

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        chosen = self._positions[index]
        return self.saved.at(chosen) if isinstance(chosen, int) else list(map(self.saved.at, chosen))

    @cached_property
    def _positions(self) -> list[int]:
        """The results' positions in the store. They have gaps if only a sample was graded."""
        return self.saved.positions()

    def __repr__(self) -> str:
        counts = self.summary.model_dump(include={"rows", "passed", "failed", "incomplete", "unscored"})
        return f"Report({', '.join(f'{name}={count}' for name, count in counts.items())})"


def _from_json(text: bytes, id: str) -> Report:
    return Report(in_memory(ReportFile.model_validate(json.loads(text))), id)


def open_report(reference: str | int | Path, store: str | Path, *, pairwise: bool) -> Report:
    """With `pairwise`, a name or `last` may also find a report of pairs."""
    if names_a_file(reference):
        return Report(read_report(str(reference)), id=str(reference))
    if reference == LAST_GOOD:
        return load_baseline(reference, store, Report.load("last", store), other=False)
    return Report(SavedReport.find(Store(store, create=False), str(reference), pairwise=pairwise))


def load_baseline(reference: str | int | Path, store: str | Path, new: Report, *, other: bool) -> Report:
    """`last-good` is that of `new`'s suite. With `other`, it is never `new` itself."""
    if reference != LAST_GOOD:
        return Report.load(reference, store)
    about = new.about
    found = last_good(store, about.source, about.scenarios, about if other else None, about.candidate)
    if found is None:
        which = "other " if other else ""
        raise InputError(f"No {which}report of {new.about.source} in {store} passed. See `judge reports`.")
    return found


def all_reports(store: str | Path) -> Iterator[Report]:
    """Newest first."""
    saved = SavedReport.newest_first(Store(store)) if Path(store).exists() else []
    return (Report(it, brief=True) for it in saved)


def last_good(
    store: str | Path,
    source: str,
    scenarios: Collection[str],
    unless: About | None = None,
    candidate: str | None = None,
) -> Report | None:
    """The newest passing report of the same suite or file. A run of fewer scenarios is a fallback."""
    fallback = None
    for report in all_reports(store):
        about = report.about
        shared = about.scenarios.keys() & scenarios
        same = about.source == source and (shared or not (scenarios or about.scenarios))
        comparable = same and about.candidate == candidate and about.kind != "pairwise" and about != unless
        if comparable and report.finished and report.gate == "passed":
            if about.whole or 0 < len(shared) == len(scenarios):
                return report
            fallback = report if fallback is None else fallback
    return fallback
