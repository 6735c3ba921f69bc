"""The rubric editor: a tuning on the labels that have been given so far."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from judge.common.errors import InputError
from judge.core.rubric import Rubric
from judge.judging.base import BaseJudge
from judge.judging.embedded.t5.method import COMPOSED
from judge.review.background import BackgroundJobs
from judge.review.export import labelled
from judge.review.labelling import Labelling
from judge.review.start import Start
from judge.store.labels import Entry
from judge.store.tuning import current_rubric
from judge.tuning.report import Draft, JudgedRow, Plan, Split, TuningReport, Version
from judge.tuning.tuning import Tuning

T = TypeVar("T")
SEARCH_ROUNDS = 5


class TuningStatus(NamedTuple):
    plan: Plan
    versions: list[Version]
    current: Version
    judge: BaseJudge
    """The current version, with its calibration and bar."""
    same_as_parent: bool
    """The judge reads nothing of what changed."""
    fitted: bool
    """Its bar was fitted on the train rows."""
    notes: list[str]
    """What a person should know of that judge."""
    disagreements: list[JudgedRow]
    places: Sequence[int]
    """Each row's place among the rows under review, by its position in the tuning."""
    report: TuningReport | None


class RubricEditor:
    """Its tuning is used only on the background thread."""

    def __init__(self, labelling: Labelling, jobs: BackgroundJobs, start: Start) -> None:
        self._labelling, self._jobs, self.start = labelling, jobs, start
        self._tuning: Tuning | None = None
        self._tuned_on: Sequence[Entry] = ()
        self._places: list[int] = []
        self._splits: Future[list[Split]] | None = None
        self.draft: tuple[Draft, Sequence[int]] | None = None
        """The last one from the notes, with the places of its rows."""
        self.draft_is_new = False
        """Nothing has been tried since that draft."""
        self.search_notes: list[str] = []
        if self.has_rubric():
            self._split()

    def current(self) -> tuple[int, Rubric | None]:
        """The current version's number and rubric, which is None for the baseline. It waits for nothing."""
        judge = self.start.judge
        saved = judge and current_rubric(self._labelling.store, self._jobs.name)
        if saved and saved[0]:
            return saved
        return 0, judge.rubric if judge and not self.start.is_baseline else None

    def has_rubric(self) -> bool:
        return self.current()[1] is not None

    def _open(self, entries: Sequence[Entry], places: Iterable[int]) -> Tuning:
        if self.start.judge is None:
            raise InputError("There is no one rubric to edit. Start again with one --rubric, or with none.")
        options: Any = {**self._jobs.options, "name": self._jobs.name, "seed": self._labelling.seed}
        rows = labelled(self._labelling.rows, entries, places)
        return Tuning(self.start.judge, rows, **options, as_used=True)

    def _split(self) -> Future[list[Split]]:
        """Splits all the rows once. The store keeps the split, so later tunings need only labelled rows."""

        async def work() -> list[Split]:
            places = range(len(self._labelling.rows))
            return list(map(self._open((), places).split_of, places))

        self._splits = self._splits or self._jobs.submit(work())
        return self._splits

    async def splits(self) -> list[Split] | None:
        """Each row's split, or None when there is no rubric to tune."""
        return await _shared(self._split()) if self.has_rubric() else None

    async def _on(self, entries: Sequence[Entry]) -> Tuning:
        await _shared(self._split())
        if self._tuning is None or entries != self._tuned_on:
            places = self._labelling.rows.with_labels({entry.key for entry in entries}) or [0]
            self._tuning, self._tuned_on, self._places = self._open(entries, places), entries, places
        return self._tuning

    async def read(self, what: Callable[[Tuning], T]) -> T:
        """Calls no model."""

        async def work(entries: Sequence[Entry]) -> T:
            # While a rubric is being tried, its verdicts go to the tuning that it started on.
            in_use = self._tuning if self._jobs.progress.running else None
            return what(in_use or await self._on(entries))

        self._split()
        return await self._jobs.wait_for(work(self._labelling.entries()))

    def _run(self, step: Callable[[Tuning], Awaitable[object]]) -> None:
        async def work(entries: Sequence[Entry]) -> None:
            await step(await self._on(entries))

        self._split()
        self._jobs.start(work(self._labelling.entries()))

    async def status(self) -> TuningStatus:
        def of(tuning: Tuning) -> TuningStatus:
            now, versions = tuning.current, tuning.versions
            judge = tuning.judge_of(now.number)
            same = now.parent is not None and judge.fingerprint == tuning.judge_of(now.parent).fingerprint
            start = tuning.judge_of(0)
            return TuningStatus(
                plan=tuning.plan,
                versions=versions,
                current=now,
                judge=judge,
                same_as_parent=same,
                fitted=judge.fingerprint != start.fingerprint and judge.bar() != start.bar(),
                notes=[it for it in judge.notes if it not in (COMPOSED, str(judge.calibration))],
                disagreements=tuning.known_disagreements,
                places=self._places,
                report=tuning.report,
            )

        return await self.read(of)

    async def judge_of(self, number: int) -> BaseJudge:
        return await self.read(lambda tuning: tuning.judge_of(number))

    async def mistakes(self, entries: Sequence[Entry]) -> list[int] | None:
        """The train rows that the current version gets wrong. None when there is no rubric to tune."""
        if (splits := await self.splits()) is None:
            return None
        if self.current()[0]:
            return await self.read(lambda it: [self._places[row.position] for row in it.known_disagreements])
        return [place for place in self._labelling.mistakes(entries) if splits[place] == "train"]

    def try_rubric(self, read: Callable[[Rubric], Rubric], note: str) -> None:
        """`read` is given the current rubric, and returns the edited one."""

        async def step(tuning: Tuning) -> None:
            self.search_notes, self.draft_is_new = [], False
            edited = read(tuning.current.rubric)
            await tuning.atry_rubric(edited, note.strip(), on_progress=self._jobs.advance)

        self._run(step)

    def draft_from_notes(self, all_notes: bool) -> None:
        async def step(tuning: Tuning) -> None:
            places = self._places
            self.draft = await tuning.adraft(self.start.writer, all_notes=all_notes), places
            self.draft_is_new = True

        self._run(step)

    def search(self) -> None:
        async def step(tuning: Tuning) -> None:
            before = tuning.current.number
            found = await tuning.asearch(
                writer=self.start.writer, rounds=SEARCH_ROUNDS, on_progress=self._jobs.advance
            )
            same = ["The search found nothing better on the validation rows."] * (found.best.number == before)
            self.search_notes = [*same, *found.notes]

        self._run(step)

    def finish(self, number: int, probe_rows: int) -> None:
        """No test row is used twice, so a second finish needs new labels."""

        async def step(tuning: Tuning) -> None:
            await tuning.afinish(
                version=number,
                unseen_only=bool(tuning.plan.tested),
                probe_rows=probe_rows,
                on_progress=self._jobs.advance,
            )

        self._run(step)


async def _shared(future: Future[T]) -> T:
    """Others wait for it too, so it goes on if this waiter is cancelled."""
    return await asyncio.shield(asyncio.wrap_future(future))
