"""The public `Tuning`: try rubrics, read where they disagree with the labels, and test the best once."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.core.rubric import Rubric, as_rubric
from judge.files.cells import encodable
from judge.files.read import Source
from judge.jobs.options import checked
from judge.judging.base import BaseJudge
from judge.models.base import Model
from judge.tuning.options import OnProgress, TuningOptions
from judge.tuning.report import (
    Draft,
    JudgedRow,
    Plan,
    Search,
    Split,
    TuningReport,
    Version,
    Versions,
    destinations,
)

if TYPE_CHECKING:
    from judge.tuning.step import TuningStep

BASELINE = Rubric(name="from-notes", text="Is this a good answer to the task?", shows=["steps", "log"])
"""The start of a tuning that was given no rubric. A drafted one is proven against it."""


class Tuning:
    """Improves the rubric of `judge` against the labels of `rows`. Making one calls no model.

    With `store`, the same judge and `name` pick the work up again, with any rows and labels added since.
    `max_cost_usd` caps the work up to its finish, across resumes, and `max_calls` caps this object's calls.
    """

    def __init__(self, judge: BaseJudge, rows: Source, **options: Unpack[TuningOptions]) -> None:
        # The steps are imported where they run: they load numpy and scikit-learn, which take a second.
        from judge.tuning.session import TuningSession

        self._session = TuningSession(judge, rows, checked(TuningOptions, options))
        self.name = self._session.saved.name
        if options.get("progress"):
            self._session.say(str(self.plan))

    def __repr__(self) -> str:
        return f"{self.plan}\n\n{Versions(versions=self.versions, best=self._session.saved.current)}"

    @property
    def plan(self) -> Plan:
        """The size of each split, and how large a gain the labels can show."""
        return self._session.plan()

    def split_of(self, row: int | str) -> Split:
        """For a row's id, or its position from 0. A row has its split before it has a label."""
        if (split := self._session.rows.split_of(row)) is None:
            raise InputError(f"There is no row {row!r}. Give an id as text, or a position as a number.")
        return split

    @property
    def versions(self) -> list[Version]:
        return self._session.versions.describe_all()

    @property
    def current(self) -> Version:
        """The version that was last tried or restored. The next one is compared with it."""
        return self._session.versions.describe(self._session.versions.current)

    @property
    def report(self) -> TuningReport | None:
        """What the latest `finish` found. Reading it does not use the test rows again."""
        saved = self._session.saved.last_result()
        if saved is None:
            return None
        return self._session.versions.with_whole_rows(TuningReport.model_validate_json(saved))

    @property
    def known_disagreements(self) -> list[JudgedRow]:
        """Like `disagreements`, among the rows that are judged already. It calls no model."""
        return self._session.versions.mistakes(self._session.versions.current.rubric, None)

    def restore(self, number: int) -> Version:
        self._session.saved.current = self._session.versions[number].number
        return self.current

    def judge_of(self, number: int) -> BaseJudge:
        """A version as a judge, with the calibration and the bar that its figures were counted at."""
        return self._session.versions.in_use(self._session.versions[number].rubric)

    def rubric_of(self, number: int) -> Rubric:
        """A version's rubric with that calibration and bar in it, which is the one to save."""
        return self._session.versions.to_save(self._session.versions[number].rubric)

    async def adraft(self, writer: str | Model | None = None, *, all_notes: bool = False) -> Draft:
        """Turns the notes into criteria, by way of their themes. It needs no writer, and judges no row.

        The notes on test rows are left out. `all_notes` reads them too, and those rows then count as shown.
        """
        from judge.tuning.drafting import draft_rubric
        from judge.tuning.writer import Writer

        async with self._step(None) as step:
            return await draft_rubric(
                step, None if writer is None else Writer(self._session, writer), all_notes
            )

    async def atry_rubric(
        self, rubric: Rubric | str, note: str = "", *, on_progress: OnProgress | None = None
    ) -> Version:
        """Judges the train and validation rows, and makes the rubric the current version."""
        rubric, parent = self._as_rubric(rubric), self._session.versions.current
        if not self._session.rows.non_test:
            raise InputError(f"No train or validation row has a label yet. {self.plan.problem}")
        self._session.versions.require_fields(rubric)
        async with self._step(on_progress) as step:
            await step.catch_up(parent)
            number = await step.attempt(rubric, encodable(note), parent.number)
        return self.restore(number)

    async def adisagreements(self, *, on_progress: OnProgress | None = None) -> list[JudgedRow]:
        """The train rows that the current version gets wrong, worst first. It judges any that it lacks."""
        if self._session.rows.non_test:
            async with self._step(on_progress) as step:
                await step.catch_up(self._session.versions.current)
        return self.known_disagreements

    async def asearch(
        self,
        candidates: Sequence[Rubric | str] = (),
        *,
        writer: str | Model | None = None,
        draft: bool = False,
        rounds: int = 10,
        on_progress: OnProgress | None = None,
        all_notes: bool = False,
    ) -> Search:
        """Tries the candidates, the writer's rewrites, new weights, fewer criteria and graded examples.

        The best on validation becomes the current version. With `draft`, the notes are first turned
        into criteria, as by `draft`. It reserves enough of the cost and call limits for `finish`.
        """
        from judge.tuning.search import search

        self._require_splits()
        listed = [candidates] if isinstance(candidates, str | Rubric) else candidates
        return await search(
            self._step(on_progress), list(map(self._as_rubric, listed)), writer, draft, all_notes, rounds
        )

    async def afinish(
        self,
        save: str | os.PathLike[str] | None = None,
        *,
        version: int | None = None,
        unseen_only: bool = False,
        probe_rows: int = 20,
        on_progress: OnProgress | None = None,
    ) -> TuningReport:
        """Compares the best version on validation, or `version`, with the start on the test rows.

        Any later test on those rows is marked as contaminated; `unseen_only` leaves them out.
        """
        from judge.tuning.finish import finish

        self._require_splits()
        if save is not None:
            destinations(save, self._session.rows.path)
        report = await finish(self._step(on_progress), version, unseen_only, max(probe_rows, 0))
        if save is not None:
            self._session.say(f"Wrote {' and '.join(map(str, report.save(save)))}.")
        return report

    draft = blocking(adraft)
    try_rubric = blocking(atry_rubric)
    disagreements = blocking(adisagreements)
    search = blocking(asearch)
    finish = blocking(afinish)

    def _as_rubric(self, given: Rubric | str) -> Rubric:
        """Plain words keep the name of the start, and the fields that it reads."""
        kept = {"name", "needs", "shows", "skip_probes"} if isinstance(given, str) else set()
        return (
            as_rubric(given).with_tuned(None).model_copy(update=self._session.start.model_dump(include=kept))
        )

    def _step(self, on_progress: OnProgress | None) -> "TuningStep":
        from judge.tuning.step import TuningStep

        return TuningStep(self._session, on_progress)

    def _require_splits(self) -> None:
        if problem := self.plan.problem:
            raise InputError(problem)
