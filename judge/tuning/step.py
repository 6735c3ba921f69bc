"""One step of a tuning that calls a model: a try, a search or the finish."""

import time
from collections.abc import Sequence
from typing import Any, Self

from judge.common.costs import total_cost
from judge.common.errors import OutOfBudget
from judge.core.rubric import Rubric
from judge.running.grade import grade
from judge.store.tuning import SavedVersion
from judge.tuning.job import tuning_job
from judge.tuning.options import OnProgress
from judge.tuning.session import TuningSession
from judge.tuning.splits import SplitRow

LOG_EVERY_SECONDS = 15


class TuningStep:
    """Use it with `async with`, which closes its job and adds the job's costs to the session's."""

    def __init__(self, session: TuningSession, on_progress: OnProgress | None) -> None:
        self.session, self._on_progress = session, on_progress
        self.job = tuning_job(session.saved.name, [session.judge], session.options, session.store)
        if (max_calls := session.options.get("max_calls")) is not None:
            self.job.account.max_calls = max_calls - session.calls
        self._asked: set[tuple[str, str]] = set()

    async def __aenter__(self) -> Self:
        await self.job.__aenter__()
        return self

    async def __aexit__(self, *error: Any) -> None:
        self.session.calls += self.job.account.calls
        self.session.spent_usd = total_cost((self.session.spent_usd, self.job.account.spent_usd))
        await self.job.__aexit__(*error)

    async def judge_rows(self, rubric: Rubric, rows: Sequence[SplitRow]) -> None:
        """Judges the rows that have no score yet. A row that ended in an error is asked once in each step."""
        job, versions = self.job, self.session.versions
        judge, verdicts = versions.judge_of(rubric), versions.verdicts(rubric)
        due = {
            row.key: row
            for row in rows
            if row.key not in verdicts
            or (verdicts[row.key].score is None and (judge.fingerprint, row.key) not in self._asked)
        }
        done, refusals, said_at = 0, list[str](), time.monotonic()

        async def work(row: SplitRow) -> None:
            nonlocal done, said_at
            # Raising here would cancel calls that are already paid for.
            if refusals:
                return
            verdict = (await grade(row.case, row.run, [judge], job.dispatcher)).verdicts[judge.name]
            if verdict.error == "budget":
                refusals.append(verdict.reason)
                return
            self._asked.add((judge.fingerprint, row.key))
            versions.add_verdict(judge.fingerprint, row.key, verdict)
            done += 1
            if self._on_progress:
                self._on_progress(done, len(due))
            if time.monotonic() > said_at + LOG_EVERY_SECONDS:
                said_at = time.monotonic()
                job.say(f"  {done:,}/{len(due):,} rows")

        await job.each(due.values(), work, min(job.concurrency, len(due)))
        if refusals:
            raise OutOfBudget(refusals[0])

    async def attempt(self, rubric: Rubric, note: str, parent: int) -> int:
        """Judges train and validation, and returns the version's number. A known rubric keeps its number."""
        saved, rows, account = self.session.saved, self.session.rows, self.job.account
        self.session.versions.require_fields(rubric)
        before = account.calls, account.spent_usd
        await self.judge_rows(rubric, rows.non_test)
        number = next((each.number for each in saved.versions() if each.rubric == rubric), None)
        if number is None:
            number = saved.add_version(parent, rubric, note)
            right = self.session.versions.verdicts_in_use(rubric).count_right(rows.validation)
            self.job.say(f"Version {number}, {note}: {right:,} of {len(rows.validation):,} validation rows.")
        saved.charge(number, *account.since(*before))
        return number

    async def catch_up(self, *versions: SavedVersion) -> None:
        """Judges the rows that were labelled since these versions were tried."""
        for version in versions:
            await self.attempt(version.rubric, version.note, version.number)
