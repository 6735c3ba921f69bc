"""Judges pairs of answers."""

from pathlib import Path
from typing import Unpack

from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.files.read import Source
from judge.files.write import check_fits, check_writable
from judge.jobs.job import Graded, Job
from judge.jobs.options import DatasetOptions, checked
from judge.judging.base import BaseJudge
from judge.pairs.pair_judge import PairJudge
from judge.pairs.report import PairwiseReport, export_pairs, pairwise_report
from judge.pairs.sources import PairRow, PairRows
from judge.reports.report import Report
from judge.running.grade import grade
from judge.store.sheets import spooled


async def apairwise(
    judge: BaseJudge,
    rows: Source | Report,
    other: Source | Report | None = None,
    *,
    out: str | Path | None = None,
    **options: Unpack[DatasetOptions],
) -> PairwiseReport:
    """Picks between `output_a` and `output_b` of each row, in both orders.

    Given `other` too, `rows` holds the answers of a and `other` those of b, and they are joined by id.
    """
    options = checked(DatasetOptions, options)
    judges = [PairJudge(judge)]
    for source in (rows, other) if out is not None else ():
        check_writable(out or "", Path(source) if isinstance(source, str | Path) else None)
    if other is None and isinstance(rows, Report):
        raise InputError("A report holds one answer a row. Give a second report to judge it against.")

    async with Job(options, judges, writes=bool(out)) as job:
        pairs = PairRows(rows, other, job.store, options)
        pairs.require(judge)
        if out is not None:
            cells = ((place, cells) for _, place, cells in spooled(job.store, pairs.sheet))
            check_fits(out, pairs.about["columns"], cells, pairs.about["source"])
        job.identify("pairwise", pairs.digest, judge.fingerprint)
        about = job.describe(judges, kind="pairwise", seed=options.get("seed", 0), **pairs.about)

        async def grade_pair(row: PairRow) -> Graded:
            # At a bar of 0 every pair that has a winner, or is a tie, counts as decided.
            return Graded(
                row.position, await grade(row.case, row.run, judges, job.dispatcher, 0), row.case.group
            )

        report = await job.report(about, pairs, grade_pair, sheet=pairs.sheet)
        if out is not None:
            export_pairs(report, out)
        return pairwise_report(report)


pairwise = blocking(apairwise)
