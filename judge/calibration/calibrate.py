"""Measures judges against labels, and fits them."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Annotated, Any, Unpack, get_args

import numpy as np
from pydantic import Field

from judge.calibration.findings import CalibrationReport, JudgeComparison
from judge.calibration.fit import Fusable, too_few_labels
from judge.calibration.labelled import LabelledRows
from judge.calibration.measure import Judged, measure
from judge.calibration.observe import observe_column, observe_judge
from judge.core.errors import InputError
from judge.core.spec import OneOrMany
from judge.core.sync import blocking
from judge.files.labels import Scale, Span, read_span
from judge.files.read import Source, read_table
from judge.judging.base import BaseJudge
from judge.running.job import Judges, as_judges
from judge.running.options import BatchOptions, checked
from judge.running.row_checks import Checks, RowChecks
from judge.stats.agreement import kappa_gain, kappa_of
from judge.store.database import Store
from judge.store.shown import record_shown

DISAGREEMENTS = 10


class CalibrateOptions(BatchOptions, total=False):
    scale: Span | None
    """The labels are grades on this scale, such as "1-5"."""
    pass_grade: float | None
    score_scale: Span | None
    """The scale of recorded scores, when it is not 0 to 1."""
    by: OneOrMany[str]
    """Columns to slice the figures by."""
    fuse: OneOrMany[Fusable]
    """The signals that a fusion may use. By default, all."""
    false_pass_cost: Annotated[float, Field(ge=0.001, le=1000)] | None
    """How many false fails are as bad as one false pass. It sets the threshold."""
    disagreements: Annotated[int, Field(ge=0, le=10_000)]
    """How many to list."""


async def acalibrate(
    judge: BaseJudge | None,
    rows: Source,
    *,
    scores: str | None = None,
    checks: Checks | None = None,
    **options: Unpack[CalibrateOptions],
) -> CalibrationReport:
    """Measures a judge against the labels of `rows`, and fits a calibration for it.

    With no judge, `scores` names a column of scores that another tool made. `checks` are as for
    `score_dataset`, and are tried as signals.
    """
    judges, columns = as_judges(judge), [] if scores is None else [scores]
    if len(judges) + len(columns) > 1:
        raise InputError("calibrate takes one judge or one column of scores. For more, use compare_judges.")
    return (await _measure_each(judges, columns, rows, checks, options))[0].report


async def acompare_judges(
    judges: Judges,
    rows: Source,
    *,
    scores: str | Sequence[str] = (),
    checks: Checks | None = None,
    **options: Unpack[CalibrateOptions],
) -> JudgeComparison:
    """Calibrates each judge and each column of `scores` on the same rows, under one `max_cost_usd`."""
    # One at a time, since `as_judges` would number the judges that share a rubric.
    listed = (
        [as_judges(judge)[0] for judge in judges] if isinstance(judges, list | tuple) else as_judges(judges)
    )
    columns = [scores] if isinstance(scores, str) else scores
    measured = await _measure_each(listed, columns, rows, checks, options)
    return _compared(dict(zip(_names(measured), measured, strict=True)), options.get("seed", 0))


calibrate = blocking(acalibrate)
compare_judges = blocking(acompare_judges)


async def _measure_each(
    judges: Sequence[BaseJudge], columns: Sequence[str], source: Source, checks: Checks | None, given: Any
) -> list[Judged]:
    options: CalibrateOptions = checked(CalibrateOptions, given)
    if not judges and not columns:
        raise InputError(
            "There is nothing to measure. Give a judge (--rubric correctness), or the column that holds "
            "another tool's scores (--scores COLUMN)."
        )
    scale = Scale.of(options.get("scale"), options.get("pass_grade"))
    span = read_span(options.get("score_scale") or (0, 1), "--score-scale")
    table = read_table(source, encoding=options.get("encoding", "utf-8"))
    needed = ("output",) if judges or checks is not None else ()
    rows = LabelledRows(table, Store(options.get("store")), options, scale, needed)
    if checks is not None:
        rows.checks = RowChecks(checks, rows.columns, rows.name)
    by = {name: rows.values(name) for name in (rows.column(each, "--by") for each in options.get("by", ()))}
    shown = options.get("disagreements", DISAGREEMENTS)

    # The columns come first, so that a bad cell is found before any call is paid for.
    observed = [
        await observe_column(rows.column(column, "--scores"), rows, span, options.get("min_score"), shown)
        for column in columns
    ]
    for judge in judges:
        observed.append(latest := await observe_judge(judge, rows, options, shown))
        if (cap := options.get("max_cost_usd")) is not None and latest.report is not None:
            options["max_cost_usd"] = max(cap - (latest.report.summary.spent_usd or 0), 0)
    record_shown(rows.store, (row.key for each in observed for row in each.disagreements if row.key))
    return [
        measure(
            each,
            by=by,
            fuse=options.get("fuse", get_args(Fusable)),
            false_pass_cost=options.get("false_pass_cost"),
            seed=options.get("seed", 0),
        )
        for each in observed
    ]


def _names(measured: Sequence[Judged]) -> list[str]:
    names, seen = [], Counter[str]()
    for report, *_ in measured:
        name = f"{report.judge} on {report.model}" if report.model else report.judge
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _compared(measured: dict[str, Judged], seed: int) -> JudgeComparison:
    reports = {name: each.report for name, each in measured.items()}
    # A judge that scored nothing would leave no rows to compare the others on.
    measured = {name: each for name, each in measured.items() if len(each.sample)} or measured
    calibrated = all(each.calibrated is not None for each in measured.values())
    common = reduce(np.intersect1d, (each.sample.positions for each in measured.values()))
    verdicts = {}
    for name, each in measured.items():
        inside = np.isin(each.sample.positions, common)
        verdicts[name] = (each.calibrated if calibrated and each.calibrated is not None else each.in_use)[
            inside
        ]
        sample = each.sample.take(inside)
    best, behind = None, {}
    if too_few := too_few_labels(sample):
        lines = [f"These labels cannot show which judge is better: {too_few}."]
    else:
        best = max(verdicts, key=lambda name: kappa_of(sample.labels, verdicts[name]))
        behind = {
            name: kappa_gain(sample.labels, given, verdicts[best], groups=sample.groups, seed=seed)
            for name, given in verdicts.items()
            if name != best
        }
        state = "each calibrated" if calibrated else "each as it was given"
        value = kappa_of(sample.labels, verdicts[best])
        lines = [f"On {len(sample):,} rows, {state}, {best} agrees best with the labels: kappa {value:.2f}."]
        if close := [name for name, gap in behind.items() if (gap.low or 0) <= 0]:
            lines.append(f"Its lead over {' and '.join(close)} cannot be told from noise.")
    return JudgeComparison(
        headline=lines, rows=len(common), calibrated=calibrated, best=best, behind=behind, judges=reports
    )
