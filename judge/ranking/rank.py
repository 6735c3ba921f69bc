"""Picks the way to rank from what it is given."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard, Unpack

from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.files.read import Source, read_table
from judge.files.write import check_writable
from judge.jobs.job import Job
from judge.jobs.options import RankOptions, checked
from judge.judging.function import Judges, as_judges
from judge.ranking.report import Ranking
from judge.reports.report import Report
from judge.running.row_checks import Checks
from judge.running.suites.run_suite import prepare
from judge.running.suites.suite import Suite

Reports = Report | Sequence[Report] | Mapping[str, Report]


async def arank(
    source: Source | Reports | Suite,
    judge: Judges = None,
    *,
    winner: str | None = None,
    pairwise: bool = False,
    checks: Checks | None = None,
    out: str | Path | None = None,
    **options: Unpack[RankOptions],
) -> Ranking:
    """Orders systems, with a range for each rank.

    Rows with `system_a` and `system_b` are ranked by their `winner` column, or by the picks of `judge`.
    Rows with `system` are graded by `judge` and `checks`, and compared on the same inputs. With `pairwise`,
    the judge sees two answers at a time, for at most `max_pairs` pairs. Reports are ranked with no call.
    A Suite is run on each of its candidates. `out` is a file for the rows or pairs that were judged.
    """
    # These import numpy and scipy.
    from judge.ranking.from_file import FileRanker
    from judge.ranking.from_scores import rank_stored
    from judge.ranking.from_suite import rank_candidates, run_candidates
    from judge.ranking.systems import FIELDS

    options = checked(RankOptions, options)
    if isinstance(source, Suite):
        if judge or winner or pairwise or checks or out:
            raise InputError("A suite has its own judges and checks. Give only a job's options with it.")
        of_job: Any = {key: value for key, value in options.items() if key != "seed"}
        return rank_candidates(await run_candidates(source, *prepare(source, of_job)), options.get("seed", 0))
    mapped = {field.strip().lower(): column for field, column in (options.get("map") or {}).items()}
    own = {field: mapped.pop(field) for field in FIELDS if field in mapped}
    options["map"], judges = mapped, as_judges(judge)
    if _holds_reports(source):
        if judges or winner or pairwise or checks or out:
            raise InputError(
                "Reports are ranked by the results that they hold. Give nothing else, or a file."
            )
        return rank_stored(source, own, options.get("seed", 0))
    if winner and (judges or checks or pairwise):
        raise InputError("--winner ranks by recorded winners, and needs no judge. Give one or the other.")
    if out is not None and not (judges or checks):
        raise InputError("--out writes what was judged, and nothing is judged here. Leave it out.")
    table = read_table(source, encoding=options.get("encoding", "utf-8"))  # type: ignore[arg-type]
    if out is not None:
        check_writable(out, table.path)
    # Recorded winners make no call and no report, so they leave no store behind.
    async with Job(options if judges or checks else {}, judges, writes=bool(out)) as job:
        ranker = FileRanker(job, table, options, own, out)
        if ranker.columns.has_pairs and not (judges or checks):
            return ranker.by_winners(winner)
        if winner:
            raise InputError(f"--winner needs the columns `system_a` and `system_b` in {table.name}.")
        job.identify("rank", ranker.dataset.digest, [it.fingerprint for it in judges], pairwise)
        if not (pairwise or ranker.columns.has_pairs):
            return await ranker.by_scores(judges, checks)
        if len(judges) != 1 or checks:
            raise InputError("Pairs are judged by one rubric, and by no checks. Give one --rubric.")
        return await ranker.by_pairs(judges[0])


rank = blocking(arank)


def _holds_reports(source: object) -> TypeGuard[Reports]:
    if isinstance(source, Mapping):
        source = list(source.values())
    items = source if isinstance(source, list | tuple) else [source]
    return bool(items) and all(isinstance(it, Report) for it in items)
