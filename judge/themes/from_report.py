"""Reads a report's failures, with what reviewers said of them, as items to group."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from judge.common.text import as_text, one_line
from judge.core.result import Result
from judge.evidence.evidence import Evidence, row_key
from judge.files.cells import blank
from judge.files.fields import folded
from judge.reports.about import About
from judge.reports.causes import causes_of, failed_checks
from judge.reports.report import Report
from judge.store.labels import Entry, majority, saved_entries, votes
from judge.themes.items import Item

MAX_CHARACTERS = 600
_NOTE_COLUMN = re.compile(r"notes?|comments?|reviewnotes?|reviewernote|critique")


class Failure(NamedTuple):
    position: int
    """Among the report's results, or among the texts."""
    name: str
    item: Item


class Failures:
    """A reviewer's label overrules a judge, both ways. It does not overrule a check or a crash."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._votes = votes(saved_entries(report.saved.store))
        self._columns = [it for it in report.about.columns if _NOTE_COLUMN.fullmatch(folded(it))]
        self.added = self.cleared = 0

    def __iter__(self) -> Iterator[Failure]:
        for position, (cells, result) in enumerate(self._report.saved.rows()):
            failed = result.status in ("failed", "incomplete")
            if not (failed or self._votes):
                continue
            evidence = Evidence.of(result.case, result.run)
            entries = list(self._votes.get(row_key(evidence), {}).values()) if self._votes else []
            label = majority(entries)
            if failed and label and result.run.completed and False not in result.marks.values():
                self.cleared += 1
            elif failed or label is False:
                self.added += not failed
                item = _item(result, self._report.about) if failed else Item("")
                texts = self._note(cells, entries), evidence.input, evidence.output
                note, asked, output = (text[:MAX_CHARACTERS] for text in texts)
                yield Failure(position, result.name, item._replace(note=note, input=asked, output=output))

    def _note(self, cells: Mapping[str, Any], entries: list[Entry]) -> str:
        notes = [it.note for it in entries if not it.passed]
        notes += [as_text(cells[it]) for it in self._columns if not blank(cells.get(it))]
        return " ".join(dict.fromkeys(filter(None, notes)))


def _item(result: Result, about: About) -> Item:
    """A row has one theme, so its first cause counts: a forbidden action, a crash, a check, then a judge."""
    cause = next(iter(causes_of(result, about)), "")
    if result.forbidden:
        return Item(result.forbidden[0][:MAX_CHARACTERS], cause=cause, final=True)
    if not result.run.completed:
        error = one_line(result.run.error or result.run.status, MAX_CHARACTERS)
        return Item(error, cause=cause, specific=True)
    if any(failed_checks(result)) or not result.run.output.strip():
        return Item(result.failures[0][:MAX_CHARACTERS], cause=cause, final=True)
    verdicts = [it for it in result.verdicts.values() if not it.passed]
    for verdict in verdicts[:1]:
        own = [it.reason for name, it in verdict.criteria.items() if f"“{name}”" in cause and it.reason]
        reason = " ".join(own) or verdict.reason
        # A rubric of one criterion fails on it every time, which says nothing of what went wrong.
        specific = len(verdict.criteria) > 1 or bool(verdict.claims)
        return Item(reason[:MAX_CHARACTERS], cause=cause, specific=specific)
    return Item("; ".join(result.failures)[:MAX_CHARACTERS], cause=cause)
