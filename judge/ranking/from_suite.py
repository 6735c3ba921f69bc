"""Runs one suite on each of its candidates, in one job under one cap, and ranks them."""

from collections.abc import Mapping

from judge.common.errors import FatalError, InputError
from judge.common.text import one_line
from judge.jobs.job import Job
from judge.jobs.options import SuiteOptions
from judge.ranking.from_scores import rank_reports
from judge.ranking.report import Ranking
from judge.reports.report import Report
from judge.running.suites.definition import SuiteDefinition
from judge.running.suites.run_suite import Graders, SuiteAgent, run_in


async def run_candidates(
    suite: SuiteDefinition, options: SuiteOptions, graders: Graders, *, resume: bool = False
) -> dict[str, Report]:
    """In the suite's order. All are made first, so that a mistake in the last one costs nothing."""
    if len(suite.candidates) < 2:
        raise InputError("A ranking needs two `candidates` or more in the suite.")
    suites = {name: suite.of_candidate(name) for name in suite.candidates}
    agents = {name: SuiteAgent(it) for name, it in suites.items()}
    reports = {}
    async with Job(options, graders.judges) as job:
        for number, name in enumerate(suites, 1):
            job.say(f"Candidate {number} of {len(suites)}: {one_line(name, 60)}")
            reports[name] = await run_in(job, suites[name], agents[name], graders, resume=resume)
    return reports


def rank_candidates(reports: Mapping[str, Report], seed: int = 0) -> Ranking:
    """The cap may have been reached before a candidate's turn. The others are still ranked."""
    scored = {name: it for name, it in reports.items() if it.summary.unscored < it.summary.rows}
    left_out = {name: it for name, it in reports.items() if name not in scored}
    notes = [
        f"No run of {one_line(name, 60)} was scored (report {it.id}): "
        + one_line("; ".join(it[0].failures), 200)
        for name, it in left_out.items()
    ]
    if len(scored) < 2:
        raise FatalError(f"Under two candidates have results, so there is no ranking. {' '.join(notes)}")
    found = rank_reports(scored, {}, seed)
    unscored = found.unscored + sum(it.summary.rows for it in left_out.values())
    return found.model_copy(update={"notes": [*notes, *found.notes], "unscored": unscored})
