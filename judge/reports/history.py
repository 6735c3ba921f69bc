"""The pass rate of one job across its stored reports."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from judge.common.errors import InputError, suggest
from judge.core.viewing import HasPage, HasText
from judge.reports.differences import changed_judges
from judge.reports.report import Report, all_reports
from judge.stats.figure import Figure
from judge.stats.rates import Gate
from judge.store.database import DEFAULT_PATH

if TYPE_CHECKING:
    import pandas as pd


class PastReport(BaseModel, frozen=True, defer_build=True):
    report: str
    created: datetime
    rows: int
    unscored: int
    pass_rate: Figure
    gate: Gate | None
    whole: bool
    """False for a trial on some of the rows or scenarios."""
    commit: str | None
    note: str | None
    changes: list[str]
    """How the judges, rubrics and thresholds differ from those of the report before."""


class History(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    name: str
    reports: list[PastReport]
    """Oldest first."""
    notes: list[str] = []

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(
            it.model_dump()
            | {"pass_rate": it.pass_rate.value, "low": it.pass_rate.low, "high": it.pass_rate.high}
            for it in self.reports
        )


def history(name: str = "last", *, store: str | Path = DEFAULT_PATH, limit: int | None = None) -> History:
    """The reports with this name, else those of this file or suite. `last` is the newest report's job."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    stored = [it for it in all_reports(store) if it.about.kind != "pairwise"][::-1]
    if name == "last" and stored and all(it.about.name != name for it in stored):
        name = stored[-1].about.name or stored[-1].about.source
    of_source = (it for it in stored if name in (it.about.source, Path(it.about.source).name))
    found = [it for it in stored if it.about.name == name]
    found = found or [it for it in of_source if not it.about.candidate]
    if not found:
        known = [it.about.name or it.about.source for it in reversed(stored)]
        fix = suggest(name, list(dict.fromkeys(known))[:20]) if known else "Name a job with --name."
        raise InputError(f"No report in {store} is named {name!r}, or is of that file or suite. {fix}")
    finished = [it for it in found if it.finished]
    if not finished:
        raise InputError(f"No job of {name!r} has finished. Run it again: it carries on where it stopped.")
    points = list(map(_point, finished, [finished[0], *finished]))[-(limit or len(finished)) :]
    counts = {
        "Jobs that did not finish are left out": len(found) - len(finished),
        "Older reports that are left out": len(finished) - len(points),
    }
    return History(name=name, reports=points, notes=[f"{what}: {n:,}." for what, n in counts.items() if n])


def _point(report: Report, before: Report) -> PastReport:
    about, summary = report.about, report.summary
    return PastReport(
        report=report.id,
        rows=summary.rows,
        unscored=summary.unscored,
        pass_rate=summary.pass_rate,
        gate=report.gate if report.gated else None,
        changes=list(changed_judges(before.about, about)),
        **about.model_dump(include={"created", "whole", "commit", "note"}),
    )
