"""Grades recorded rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from judge.checks.marks import marks_of, reads_reply
from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.dispatch.batches.deferrals import Deferred
from judge.dispatch.batches.rounds import defer_all
from judge.evidence.evidence import Evidence
from judge.files.read import Source, read_table
from judge.files.write import check_bom, check_fits, check_writable
from judge.jobs.job import Graded, Job
from judge.jobs.options import ScoreOptions, checked
from judge.judging.base import BaseJudge
from judge.judging.function import Judges, as_judges
from judge.reports.report import Only, Report, kind_test
from judge.reports.slicing import column_named
from judge.running.correction import Correction
from judge.running.dataset import Dataset, Row
from judge.running.grade import grade
from judge.running.row_checks import Checks, RowChecks

_ID_FIELDS = ("retrieved_ids", "relevant_ids")
_ALL_RELEVANT = (
    "A row passes if all its relevant ids were retrieved. For another bar, give `retrieval` in --checks."
)


async def ascore_dataset(
    source: Source,
    judge: Judges = None,
    *,
    checks: Checks | None = None,
    out: str | Path | None = None,
    only: Only | None = None,
    bom: bool = False,
    min_pass_rate: float | None = None,
    **options: Unpack[ScoreOptions],
) -> Report:
    """Grades each row of a file, a DataFrame or an iterable of dicts.

    `checks` is what is expected of every row: a YAML file or a dict with a scenario's keys.
    `labels` says how the labelled rows were sampled, and adds a corrected pass rate to the summary.
    `out` is a file to write the rows to, with their results. It implies the default store, so that a job
    that is cut short carries on, when it is run again, without paying twice. `only` keeps some of
    the rows in that file, as in `Report.only`. `bom` marks a CSV file as UTF-8 for Excel.
    """
    options = checked(ScoreOptions, options, min_pass_rate=min_pass_rate)
    kind_test(only)
    check_bom(out, bom)
    if only and out is None:
        raise InputError("--only picks the rows that are written to --out. Give --out too.")
    if options.get("every_slice") and (min_pass_rate is None or options.get("gate_on") == "corrected"):
        raise InputError("--every-slice needs --min-pass-rate, and applies it to the rates as judged.")
    judges = as_judges(judge)
    # Before the store is opened, so that a wrong path leaves no store behind.
    table = read_table(source, encoding=options.get("encoding", "utf-8"))
    if out is not None:
        check_writable(out, table.path)
        if labels_file := options.get("labels_file"):
            check_writable(out, Path(labels_file).expanduser())
    async with Job(options, judges, writes=bool(out)) as job:
        dataset = Dataset(table, job.store, options, required_columns(judges))
        if out is not None:
            check_fits(
                out, dataset.columns, ((it.place, it.values) for it in dataset.records()), dataset.name
            )
        for column in options.get("by") or ():
            dataset.column(column_named(column, dataset.columns), "--by")
        notes = validate(dataset, judges, checks)
        correction = Correction(dataset, judges, options, min_pass_rate)
        gate = {"min_pass_rate": min_pass_rate, "gate_on": options.get("gate_on", "raw")}
        job.identify(dataset.digest, [judge.fingerprint for judge in judges])
        report = await grade_dataset(job, dataset, judges, correction, notes=notes + correction.notes, **gate)
        if out is not None:
            report.export(out, only, bom=bom)
    return report


score_dataset = blocking(ascore_dataset)


async def grade_dataset(
    job: Job,
    dataset: Dataset,
    judges: Sequence[BaseJudge],
    correction: Correction | None = None,
    on_result: Callable[[], None] | None = None,
    **about: Any,
) -> Report:
    """For rows that have been validated."""
    dispatcher, min_score = job.dispatcher, job.options.get("min_score")
    others = [it for it in judges[1:] if any(model.remote and model.cacheable for model in it.models)]

    async def grade_row(row: Row) -> Graded:
        try:
            result = await grade(row.case, row.run, judges, dispatcher, min_score)
        except* Deferred:
            await defer_all(partial(it.verdict, row.case, row.run, dispatcher) for it in others)
            raise
        if correction:
            correction.add(row, result)
        if on_result:
            on_result()
        return Graded(row.record.position, result, row.case.group)

    described = job.describe(judges, kind="score", **dataset.about, **about)
    corrected = correction.finish if correction else None
    return await job.report(described, dataset, grade_row, sheet=dataset.sheet, corrected=corrected)


def required_columns(judges: Sequence[BaseJudge]) -> tuple[str, ...]:
    """`validate` asks for the output too, if a check reads it."""
    return ("output",) if any(judge.reads_output for judge in judges) else ()


def validate(dataset: Dataset, judges: Sequence[BaseJudge], checks: Checks | None = None) -> list[str]:
    """Reads every row, so that a bad one stops the job before it starts. Returns notes on the rest."""
    if checks is not None:
        dataset.checks = RowChecks(checks, dataset.columns, dataset.name)
    for judge in judges:
        dataset.carry(judge.columns)
    needs = {field: judge.name for judge in judges for field in judge.needs}
    lacking = Counter[str]()
    has_checks, has_output, completed = False, dataset.layout.has("output"), 0
    for _, case, run in dataset:
        has_checks = has_checks or bool(marks_of(case) or (case.imported and case.imported.equals))
        if not has_output and (reads_reply(case) or (case.imported and not judges)):
            dataset.require("output")
        if needs and run.completed:
            completed += 1
            evidence = Evidence.of(case, run)
            lacking.update(field for field in needs if not evidence.has(field))
    for field, name in needs.items():
        if lacking[field] == completed > 0 and not dataset.layout.has(field):
            raise InputError(
                f"{dataset.name} has no column for `{field}`, which the rubric {name!r} needs. "
                f"Add one, or name it with --map {field}=COLUMN."
            )
    if not judges and not has_checks:
        # Traces have retrieved ids whether or not anyone means to grade them.
        fields = dataset.layout.columns.keys() - (
            {"retrieved_ids"} if "trace_id" in dataset.columns else set()
        )
        if checks is None and fields.intersection(_ID_FIELDS):
            for field in _ID_FIELDS:
                dataset.require(field)
            return [*validate(dataset, judges, {"retrieval": True}), _ALL_RELEVANT]
        dataset.require("output")
        raise InputError(
            f"There is nothing to grade {dataset.name} with. Give a rubric (--rubric correctness; "
            "`judge rubrics` lists them), checks (--checks FILE), or a `contains` column."
        )
    unjudgeable = [f"Rows with no `{field}` cannot be judged: {count:,}." for field, count in lacking.items()]
    notes = [*dataset.notes, *unjudgeable]
    used = dataset.layout.columns
    if judges and not used.keys() & {"input", "messages"} and set(dataset.columns) - set(used.values()):
        notes.append("No column is the `input`. If one holds the question, give --map input=COLUMN.")
    return notes
