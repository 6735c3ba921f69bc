"""Measures judges against labels, and fits them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Unpack, get_args

from pydantic import Field

from judge.calibration.band_options import BandOptions
from judge.calibration.labelled_rows import LabelledRows
from judge.calibration.report import CalibrationReport, JudgeComparison
from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.core.spec import OneOrMany, Share
from judge.files.labels import Scale, Span, read_span
from judge.files.read import Source, read_table
from judge.jobs.job import Job
from judge.jobs.options import Count, DatasetOptions, checked
from judge.judging.base import BaseJudge
from judge.judging.cascade import Cascade
from judge.judging.function import Judges, as_judges
from judge.running.row_checks import Checks, RowChecks
from judge.running.score import required_columns
from judge.score_map.signals import Fusable
from judge.store.shown import record_shown

if TYPE_CHECKING:
    from judge.calibration.measure import Measurement

DISAGREEMENTS = 10


class CalibrateOptions(DatasetOptions, total=False):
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
    max_error: Annotated[float, Field(gt=0, lt=1)] | None
    """Fits a band, outside which at most this share of verdicts is wrong. The judge abstains inside it."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | None
    """The chance that this bound holds. By default, 0.9."""
    send_on: Share | None
    """Fits a band that holds this share of the rows, with no bound."""
    stage: Count | None
    """The stage of a cascade that the band is for. By default, the first."""


async def acalibrate(
    judge: BaseJudge | Callable[..., Any] | None,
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
    from judge.calibration.best_judge import compare

    # One at a time, since `as_judges` would number the judges that share a rubric.
    listed = (
        [as_judges(judge)[0] for judge in judges] if isinstance(judges, list | tuple) else as_judges(judges)
    )
    columns = [scores] if isinstance(scores, str) else scores
    measured = await _measure_each(listed, columns, rows, checks, options)
    return compare(measured, options.get("seed", 0))


calibrate = blocking(acalibrate)
compare_judges = blocking(acompare_judges)


async def _measure_each(
    judges: Sequence[BaseJudge], columns: Sequence[str], source: Source, checks: Checks | None, given: Any
) -> list["Measurement"]:
    from threadpoolctl import threadpool_limits

    from judge.calibration.cascade_tradeoff import require_fresh_rows, with_tradeoff
    from judge.calibration.collect import collect_from_column, collect_from_judge
    from judge.calibration.measure import measure

    options: CalibrateOptions = checked(CalibrateOptions, given)
    if not judges and not columns:
        raise InputError(
            "There is nothing to measure. Give a judge (--rubric correctness), or the column that holds "
            "another tool's scores (--scores COLUMN)."
        )
    several = len(judges) + len(columns) > 1
    band_options = BandOptions.of(options, next(iter(judges), None), several)
    cascade = judges[0] if not several and judges and isinstance(judges[0], Cascade) else None
    scale = Scale.of(options.get("scale"), options.get("pass_grade"))
    span = read_span(options.get("score_scale") or (0, 1), "--score-scale")
    table = read_table(source, encoding=options.get("encoding", "utf-8"))
    needed = ("output",) if checks is not None else required_columns(judges)
    async with Job(options, judges) as job:
        rows = LabelledRows(table, job.store, options, scale, needed)
        if checks is not None:
            rows.checks = RowChecks(checks, rows.columns, rows.name)
        by = {
            name: rows.values(name) for name in (rows.column(each, "--by") for each in options.get("by", ()))
        }
        shown = options.get("disagreements", DISAGREEMENTS)

        if cascade:
            require_fresh_rows(cascade, band_options, rows)
            judges = [cascade.asking_all()]

        # The columns come first, so that a bad cell is found before any call is paid for.
        collected = [
            await collect_from_column(
                rows.column(column, "--scores"), rows, span, options.get("min_score"), shown
            )
            for column in columns
        ]
        job.identify(rows.digest, [judge.fingerprint for judge in judges])
        collected += [await collect_from_judge(job, judge, rows, shown) for judge in judges]
        record_shown(rows.store, (row.key for each in collected for row in each.disagreements if row.key))
    # These matrices are so thin that threads cost more than they save, above all on a busy machine.
    with threadpool_limits(1):
        seed, fuse = options.get("seed", 0), options.get("fuse", get_args(Fusable))
        measured = partial(measure, fuse=fuse, false_pass_cost=options.get("false_pass_cost"), seed=seed)
        if not cascade:
            smooth = band_options.wants_band
            return [measured(each, by=by, band_options=band_options, smooth=smooth) for each in collected]
        whole = measured(collected[0], by=by, band_options=BandOptions(), smooth=False)
        measure_stage = partial(measured, by={}, band_options=band_options, smooth=True)
        report = with_tradeoff(whole, collected[0], cascade, band_options, measure_stage, seed)
        return [whole._replace(report=report)]
