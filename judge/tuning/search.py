"""Tries rubrics until there are none left, or a cost or call limit is near."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean

from judge.common.errors import OutOfBudget
from judge.core.rubric import Rubric
from judge.jobs.job import Job
from judge.models.base import Model
from judge.tuning.drafting import draft_rubric, require_notes
from judge.tuning.edits import Edit, add_examples, drop_criteria, refit_weights
from judge.tuning.evolve import evolve
from judge.tuning.report import Search
from judge.tuning.session import TuningSession
from judge.tuning.step import TuningStep
from judge.tuning.writer import Writer

# The winner's prompt may be longer than the start's, and a call reserves more than it comes to cost.
FINISH_COST_MARGIN = 2
FINISH_CALL_MARGIN = 1.25  # for retries


async def search(
    step: TuningStep,
    candidates: Sequence[Rubric],
    model: str | Model | None,
    draft: bool,
    all_notes: bool,
    rounds: int,
) -> Search:
    session, job = step.session, step.job
    if draft and model is None:
        require_notes(session, all_notes)
    writer = None if model is None else Writer(session, model)
    for rubric in candidates:
        session.versions.require_fields(rubric)
    edits: dict[str, Edit] = {"weights refitted": refit_weights, "unhelpful criteria dropped": drop_criteria}
    if any(each.chats for each in session.judge.models):
        edits["graded examples added"] = add_examples
    stopped, drafted, session.notes = None, None, []
    async with step:
        await step.catch_up(*session.saved.versions())
        _reserve_for_finish(session, job)
        try:
            for index, rubric in enumerate(candidates, 1):
                note = f"candidate {index}" if rubric.name == session.start.name else rubric.name
                await step.attempt(rubric, note, 0)
            if draft:
                drafted = await draft_rubric(step, writer, all_notes)
                note = f"drafted by {drafted.writer}" if drafted.writer else "drafted from the notes"
                await step.attempt(drafted.rubric, note, 0)
            if writer:
                await evolve(step, writer, rounds)
            for note, edit in edits.items():
                best = session.versions.best()
                # A search that is run again must not apply the same edit twice.
                if note not in _history(session, best.number) and (
                    edited := edit(
                        best.rubric, session.versions.at_threshold(best.rubric), session.rows.train
                    )
                ):
                    await step.attempt(edited, note, best.number)
        except OutOfBudget as stop:
            stopped = str(stop)
    session.saved.current = (best := session.versions.best()).number
    session.notes += writer.notes() if writer else []
    if stopped:
        session.notes.append(f"The search stopped early, to keep enough budget for the finish. {stopped}")
    return Search(
        tried=session.versions.describe_all(),
        best=session.versions.describe(best),
        mistakes=session.versions.mistakes(best.rubric),
        writer=writer.writing if writer else None,
        draft=drafted,
        stopped=stopped,
        calls=job.account.calls,
        spent_usd=job.account.spent_usd,
        notes=session.notes,
    )


def _history(session: TuningSession, number: int) -> list[str]:
    version = session.versions[number]
    return [] if version.parent is None else [version.note, *_history(session, version.parent)]


def _reserve_for_finish(session: TuningSession, job: Job) -> None:
    verdicts = 2 * len({row.key for row in session.rows.test})
    if job.account.max_calls is not None:
        job.account.max_calls -= ceil(FINISH_CALL_MARGIN * verdicts * len(session.judge.models))
    if job.account.cap is not None:
        each = fmean(verdict.cost_usd or 0 for verdict in session.versions.verdicts(session.start).values())
        job.account.cap = max(job.account.cap - FINISH_COST_MARGIN * verdicts * each, 0)
