"""Asks the judges about the rows under review."""

from typing import NamedTuple

from judge.common.errors import InputError
from judge.core.result import Result
from judge.review.background import BackgroundJobs
from judge.review.editor import RubricEditor
from judge.review.labelling import Labelling
from judge.review.verdicts import Verdicts
from judge.running.grade import grade
from judge.running.score import grade_dataset


class Judged(NamedTuple):
    result: Result
    by: str
    """The version or the report that the verdict is from."""
    bars: dict[str, float]
    """By judge."""


async def judge_row(
    labelling: Labelling, jobs: BackgroundJobs, editor: RubricEditor, place: int
) -> Judged | None:
    """Judges it with the current version of the rubric. For version 0, a report may hold the result."""
    verdicts, min_score, (number, _) = labelling.verdicts, jobs.options.get("min_score"), editor.current()
    if not number and (report := verdicts.report) is not None and (result := verdicts.result(place)):
        return Judged(result, f"Report {report.id}", {it.name: it.min_score for it in report.about.judges})
    judges = [await editor.judge_of(number)] if number else jobs.judges
    if not judges:
        return None

    async def work() -> Result:
        _, case, run = labelling.rows[place]
        async with jobs.new_job() as job:
            return await grade(case, run, judges, job.dispatcher, min_score)

    if number or (result := verdicts.result(place)) is None:
        result = await jobs.wait_for(work())
    if not number:
        verdicts.add(place, result)
    by = f"Version {number}" if number else "The starting rubric"
    return Judged(result, by, {it.name: it.bar(min_score)[0] for it in judges})


def judge_all(labelling: Labelling, jobs: BackgroundJobs) -> None:
    """Saves a report, as `judge score` does, which the next `judge review` finds again."""
    rows = labelling.rows
    if (dataset := rows.dataset) is None or not jobs.judges:
        raise InputError("To judge the rows here, review a file, and give --rubric.")

    def advance() -> None:
        jobs.advance(jobs.progress.done + 1, len(rows))

    async def work() -> None:
        async with jobs.new_job() as job:
            await grade_dataset(job, dataset, jobs.judges, on_result=advance)
        labelling.verdicts = Verdicts.latest(rows, jobs.judges, jobs.options.get("min_score"))

    jobs.start(work())
