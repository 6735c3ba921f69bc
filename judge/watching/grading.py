"""Grades a page: samples it, keeps to the day's cap, and makes rows wait while the provider is down."""

import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, TypeVar

from judge.checks.marks import marks_of
from judge.common.digest import digest
from judge.common.errors import InputError
from judge.core.result import Result
from judge.dispatch.dispatcher import Answer, Dispatcher
from judge.dispatch.retries import BadReply
from judge.dispatch.spend import Account, require_price
from judge.files.read import Record
from judge.jobs.job import Job
from judge.judging.base import BaseJudge
from judge.models.base import Model, Reply, Request
from judge.running.dataset import Row
from judge.running.grade import grade
from judge.store.watches import SavedWatch, Waiting
from judge.watching.row_reader import UNNAMED, RowReader

T = TypeVar("T")
FIRST_PAUSE_SECONDS = 2.0
LONGEST_PAUSE_SECONDS = 60.0
NOTHING_TO_GRADE = (
    "There is nothing to grade with. Give a rubric (--rubric groundedness; `judge rubrics` lists them), "
    "checks (--checks FILE), or a `contains` column."
)

_FAILED: ContextVar[list[tuple[Model, str]]] = ContextVar("failed")
"""The calls for the current trace or row that may succeed later, each with its error."""


class WatchDispatcher(Dispatcher):
    """It notes when each model last answered, and which calls ran out of retries."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.stops_when_down = False
        self.answered_at: dict[Model, float] = {}

    async def ask(
        self, model: Model, request: Request, read: Callable[[Reply], T], max_cost_usd: float | None = None
    ) -> Answer[T]:
        calls = self.account.calls
        answer = await super().ask(model, request, read, max_cost_usd)
        failure = answer.failure
        if failure and not isinstance(failure, BadReply) and (failure.retry or failure.cause == "timeout"):
            _FAILED.get([]).append((model, failure.message))
        elif self.account.calls > calls:  # not from the cache
            self.answered_at[model] = time.time()
        return answer


@dataclass
class Outage:
    since: float
    message: str
    pause: float
    retry_at: float
    alarmed: bool = False


@dataclass
class GradedItem:
    """What became of one waiting trace or row."""

    item: Waiting
    rows: list[tuple[Row, Result | None, bool]] = field(default_factory=list)
    """Each with its result, and whether it was sampled. If not, only checks give it a result."""
    problem: str | None = None
    key: str | None = None
    """Identifies it if it is sent again. A row with no id has no key, since equal rows are allowed."""
    seen: tuple[int, int] | None = None
    """If it was graded before: its rows then, and how many did something forbidden."""
    failed: float | None = None
    """Set if it must wait for the provider, as in `Waiting`."""

    @property
    def forbidden(self) -> int:
        return sum(bool(result and result.forbidden) for _, result, _ in self.rows)


def is_sampled(key: str, rate: float, seed: int) -> bool:
    """The same for one key on every machine and run, and true at any higher rate too."""
    drawn = sha256(f"{seed}:{key}".encode(errors="replace")).digest()
    return int.from_bytes(drawn[:8]) < rate * 2**64


class Grader:
    def __init__(
        self, job: Job, judges: Sequence[BaseJudge], reader: RowReader, saved: SavedWatch, source: str
    ) -> None:
        assert isinstance(job.dispatcher, WatchDispatcher)
        self._job, self._dispatcher, self._judges = job, job.dispatcher, judges
        self._reader, self._saved, self._source = reader, saved, source
        self._can_grade = bool(judges) or reader.checks is not None
        self.outage: Outage | None = None
        if (cap := job.options.get("max_cost_usd_per_day")) is not None:
            for model in job.models:
                require_price(model)
            job.account.outer = Account(job.store, cap, flag="--max-cost-per-day")

    async def page(self, items: list[Waiting], *, checks_only: bool = False) -> list[GradedItem]:
        """In the order of `items`. Nothing but the judges' calls is saved."""
        if today := self._job.account.outer:
            # By the source alone, so that a new bar or rubric does not start the day's cap anew.
            today.name = digest(["day", self._source, int(time.time() // 86400)])
        # One stage for the whole page and then the next is much quicker than all stages for each row.
        found = [self._reader.records(item) for item in items]
        page = [self._read(item, records) for item, records in zip(items, found, strict=True)]
        if not self._can_grade and (cases := [row.case for _, rows in page for row in rows]):
            if not any(map(marks_of, cases)):
                raise InputError(NOTHING_TO_GRADE)
            self._can_grade = True
        seen = self._saved.seen(*(graded.key for graded, _ in page if graded.key))
        for graded, _ in page:
            graded.seen = seen.get(graded.key or "")
        workers = self._job.concurrency if self._judges else 1
        await self._job.each(page, lambda it: self._grade_item(*it, checks_only), workers)
        return [graded for graded, _ in page]

    def _read(self, item: Waiting, records: list[Record] | str) -> tuple[GradedItem, list[Row]]:
        if isinstance(records, str):
            return GradedItem(item, problem=records), []
        try:
            rows = list(map(self._reader.row, records))
        except InputError as error:
            return GradedItem(item, problem=str(error)), []
        return GradedItem(
            item, key=item.trace or (None if rows[0].case.name == UNNAMED else digest(item.data))
        ), rows

    async def _grade_item(self, graded: GradedItem, rows: list[Row], checks_only: bool) -> None:
        item, started = graded.item, time.time()
        # In an outage, only a row that has waited is put to the judges, to see whether it is over.
        asks = self.outage is None or (item.failed is not None and started >= self.outage.retry_at)
        asks = asks and not checks_only
        failed: list[tuple[Model, str]] = []
        _FAILED.set(failed)
        unasked = False
        for row in rows:
            sampled = graded.seen is None and self._is_sampled(row)
            judges = self._judges if sampled and asks else ()
            result = await self._grade(row, judges) if sampled or marks_of(row.case) else None
            if sampled and self._judges and not asks and row.run.completed and not row.run.unread:
                unasked = True
            graded.rows.append((row, result, sampled))
        if graded.forbidden:
            # It is saved now to raise its alarm. A row that no judge saw does not count as scored.
            graded.rows = [(row, result, sampled and not unasked) for row, result, sampled in graded.rows]
        elif unasked:
            graded.failed = item.failed or 0
        elif failed:
            graded.failed = self._after_failure(item, started, *failed[0])
        elif (
            self.outage
            and started >= self.outage.since
            and any(it and it.verdicts for _, it, _ in graded.rows)
        ):
            self.outage = None

    def _is_sampled(self, row: Row) -> bool:
        """Whole conversations are sampled. A row with no id is known by its content and its place."""
        rate, record = self._job.options["sample_rate"], row.record
        if rate == 1 or not self._judges:
            return True
        if (key := row.case.group or row.case.name) == UNNAMED:
            key = digest([record.place.rpartition(", ")[2], record.values])
        return is_sampled(key, rate, self._job.options["seed"])

    async def _grade(self, row: Row, judges: Sequence[BaseJudge]) -> Result:
        return await grade(row.case, row.run, judges, self._dispatcher, self._job.options.get("min_score"))

    def _after_failure(self, item: Waiting, started: float, model: Model, message: str) -> float | None:
        """None if the fault is the row's own: it failed before, and the model has answered others since."""
        now, answered = time.time(), self._dispatcher.answered_at.get(model, 0)
        if item.failed and answered > item.failed:
            return None
        if answered < started:
            if self.outage is None:
                self.outage = Outage(now, message, FIRST_PAUSE_SECONDS, now + FIRST_PAUSE_SECONDS)
            elif started >= self.outage.retry_at:
                self.outage.pause = min(self.outage.pause * 2, LONGEST_PAUSE_SECONDS)
                self.outage.retry_at = now + self.outage.pause
        return now
