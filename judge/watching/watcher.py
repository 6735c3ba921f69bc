"""One run of a watch: it reads new records, grades a page of them, and saves that page in one commit."""

import asyncio
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from judge.common.text import plural
from judge.jobs.job import Job
from judge.judging.base import BaseJudge
from judge.running.row_checks import Checks
from judge.store.watches import SavedWatch, Waiting
from judge.watching import rollout
from judge.watching.alarm_bar import as_judged
from judge.watching.alarms import Alarms, alarm_lines
from judge.watching.following import Follower
from judge.watching.grading import GradedItem, Grader
from judge.watching.inbox import Inbox
from judge.watching.monitor import Monitor
from judge.watching.options import QUIET_SECONDS, WatchOptions
from judge.watching.outbox import Outbox
from judge.watching.records import FileRecord
from judge.watching.report import Decision, WatchReport
from judge.watching.reporter import Reporter
from judge.watching.row_reader import UNNAMED, RowReader, time_of
from judge.watching.saved_rows import SavedRows
from judge.watching.state import Alarm, State
from judge.watching.targets import Target, Webhook

PAGE_ROWS = 256
READ_AT_ONCE = 500
"""Rows or spans. One line may hold thousands of spans."""
POLL_SECONDS = 0.2
STOP_SECONDS = 10
"""How long a watch that is told to stop goes on grading. The rest waits in the store."""
RETRY_SECONDS = 2
OVER_CAP = (
    "A spending cap is reached. Further rows get only their checks, and are not judged later. "
    "Raise the cap, or lower --sample-rate."
)


class Watcher:
    def __init__(
        self,
        job: Job,
        saved: SavedWatch,
        judges: Sequence[BaseJudge],
        checks: Checks | None,
        min_pass_rate: float | None,
        targets: list[Target],
        *,
        name: str,
        place: str,
    ) -> None:
        """`name` is the source as it was given, and `place` is the same from any folder."""
        self._job, self._saved, self._name, self._started = job, saved, name, time.time()
        self._options = options = cast(WatchOptions, job.options)
        self.state = state = State.model_validate_json(saved.state() or "{}")
        bars = as_judged(
            min_pass_rate, options["margin"], judges, options.get("min_score"), checks is not None
        )
        self._reporter = reporter = Reporter(job, saved, state, name, min_pass_rate, bars)
        self._grader = Grader(
            job, judges, RowReader(name, judges, checks, options, reporter.note), saved, place
        )
        self._rows = SavedRows(job, judges, saved, state, name, reporter.note)
        self.inbox = Inbox(saved, state, options, job.say)
        self.outbox = Outbox(saved, targets, state.counts, reporter.note)
        self._alarms = Alarms(saved, state, self._announce)
        self._monitor = Monitor(saved, state, self._alarms, options, (min_pass_rate, bars.pass_rate))
        self._margin, self._once = bars.margin, options.get("once", False)
        self._page_rows = min(PAGE_ROWS, 4 * job.concurrency) if judges else PAGE_ROWS
        self._follower: Follower | None = None
        self._unread: Generator[FileRecord, None, None] | None = None
        self._checked_backlog = False
        reporter.announce_start(self._rows.judges)
        self._commit()

    def follow(self, path: Path) -> None:
        def lost(name: str, size: int) -> None:
            self.state.counts.unread_bytes += size
            self._job.say(f"{name} was removed or emptied before its last {plural(size, 'byte')} were read.")

        if not path.exists():
            self._job.say(f"{path} is not there yet. It is read when it comes.")
        settings: dict[str, Any] = {"encoding": self._options["encoding"], "once": self._once}
        self._follower = Follower(
            path, self._saved.cursors(), since=self.state.created, say=self._job.say, lost=lost, **settings
        )

    async def run(self, stop: asyncio.Event) -> None:
        """Works until the watch ends. Once it is told to stop, it has `STOP_SECONDS` to finish."""
        work, stopped = asyncio.create_task(self._work(stop)), asyncio.create_task(stop.wait())
        try:
            timeout = self._options.get("duration")
            await asyncio.wait([work, stopped], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                stop.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(work, STOP_SECONDS)
        finally:
            work.cancel()
            stopped.cancel()
            await asyncio.wait([work, stopped])
            if self._unread:
                self._unread.close()

    async def _work(self, stop: asyncio.Event) -> None:
        while (room := self._page_size()) > 0:
            began, ending = time.monotonic(), stop.is_set()
            read_all = await self._read_files()
            page = self._next_page(room, ending=ending or self._once)
            if page:
                self._record(await self._grader.page(page))
                await self.outbox.make_room()
            self._check_timers()
            # A promotion waits for the rows that have come, since one of them may be forbidden.
            decision = self._decision()
            if decision == "roll back":
                return None
            if decision == "promote" and read_all and len(page) < room:
                return await self._check_backlog()
            if not page and (ending or (self._once and (read_all or self.inbox.full))):
                return await self._check_backlog()
            # A folder of many files is looked through less often.
            await asyncio.sleep(0 if page else min(max(POLL_SECONDS, 10 * (time.monotonic() - began)), 2))
        self._checked_backlog = True  # what comes after --limit is left out on purpose
        return None

    async def _check_backlog(self) -> None:
        """A trace that still waits, as for its root span, may already show a forbidden call."""
        after = 0
        while page := self._saved.waiting_after(after, PAGE_ROWS):
            self._record([it for it in await self._grader.page(page, checks_only=True) if it.forbidden])
            after = page[-1].id
        self._checked_backlog = True

    def _unfinished(self) -> str | None:
        """What a later run has to read or grade before there can be a pass."""
        if held := self._saved.count_held():
            return f"the judge's provider has yet to answer for {plural(held, 'row')}"
        if self._follower and (unreadable := self._follower.unreadable):
            return f"{min(unreadable)} cannot be read"
        if self.state.forbids and self._follower and (names := self._follower.half_written):
            return f"a forbidden action cannot be ruled out in the half-written end of {names[0]}"
        return None

    def _page_size(self) -> int:
        limit = self._options.get("limit")
        return min(self._page_rows, limit - self.state.counts.rows) if limit else self._page_rows

    async def _read_files(self) -> bool:
        """Reads the files to their ends, or until the backlog is full. True in the first case."""
        while self._follower and not self.inbox.full:
            self._unread = self._unread or self._follower.records()
            arrived = None
            for found in self._unread:
                # Between two single runs, only the file knows how long a trace has waited.
                arrived = min(time.time(), self._follower.changed_at) if self._once else time.time()
                self.inbox.add(found, arrived)
                if self.inbox.unsaved >= READ_AT_ONCE:
                    break
            else:
                self._unread = None
            if arrived is not None:
                self._saved.save_cursors(self._follower.cursors())
                self.inbox.save(arrived)
            if self._unread is None:
                break
            await asyncio.sleep(0)
        return self._unread is None and not self.inbox.full

    def _next_page(self, most: int, *, ending: bool) -> list[Waiting]:
        """Rows that wait for the provider come first. In an outage only one is taken, to test it."""
        now, outage = time.time(), self._grader.outage
        retried = max(most // 2, 1) if outage is None else int(now >= outage.retry_at and not ending)
        held = self._saved.held(self._started if self._once else now - RETRY_SECONDS, retried)
        return held + (self.inbox.due(most - len(held), ending=ending) if len(held) < most else [])

    def _record(self, page: list[GradedItem]) -> None:
        """Saves a page. It has no `await`, so no other task can commit half of it."""
        keys: set[str | None] = set()
        over_cap = self.state.counts.over_cap
        for graded in page:
            if graded.failed is not None:
                self._saved.hold(graded.item, graded.failed)
                continue
            self._saved.done_with(graded.item)
            if graded.problem:
                self.inbox.skip("", graded.problem.removeprefix(f"{self._name}, "))
            elif graded.seen or (graded.key and graded.key in keys):
                self._record_again(graded)
            elif not graded.rows:
                self.state.counts.other_traces += 1
            else:
                self._record_rows(graded)
                keys.add(graded.key)
        if self.state.counts.over_cap > over_cap:
            self._reporter.note(OVER_CAP)
        self._rows.describe()
        self._commit()
        self._monitor.committed()
        self.inbox.resize(-sum(graded.failed is None for graded in page))

    def _record_rows(self, graded: GradedItem) -> None:
        for row, result, sampled in graded.rows:
            self.state.counts.not_sampled += not sampled
            if result is None:
                continue
            if result.name == UNNAMED:
                case = result.case.model_copy(update={"name": str(self.state.positions + 1)})
                result = result.model_copy(update={"name": case.name, "case": case})
            self._rows.add(row.record, result, sampled=sampled)
            self._monitor.add(result, row.record.values, time_of(row.record.values), sampled=sampled)
            self.outbox.post_scores(result, row.record.values)
        if graded.key:
            self._saved.see(graded.key, len(graded.rows), graded.forbidden)

    def _record_again(self, graded: GradedItem) -> None:
        """It is not counted twice, but a span that came late may show a forbidden call."""
        self.state.counts.repeated += 1
        if graded.key and graded.seen and graded.forbidden and not graded.seen[1]:
            for row, result, _ in graded.rows:
                if result and result.forbidden:
                    self._rows.add(row.record, result, sampled=False)
                    self._monitor.check_forbidden(result, row.record.values, time_of(row.record.values))
            self._saved.see(graded.key, graded.seen[0], graded.forbidden)

    def _check_timers(self) -> None:
        """Raises the alarms, prunes the rows and shows the status that are due by now."""
        before = self._timer_state()
        quiet_after = self._options.get("quiet_after", 0 if self._once else QUIET_SECONDS)
        if quiet_after and not self.inbox.full and self._unread is None:
            self._monitor.check_traffic(quiet_after, 0 if self._once else self._started)
        if outage := self._grader.outage:
            self._monitor.check_outage(outage)
        self._alarms.announce_withheld()
        self._rows.prune()
        if before != self._timer_state():
            self._commit()
        if self._reporter.is_time_to_show():
            self._reporter.show(self._report())

    def _timer_state(self) -> tuple[int, ...]:
        state = self.state
        return state.counts.alarm_count, self._alarms.announced, len(state.marks), state.is_quiet

    def _decision(self) -> Decision | None:
        """Of a roll-out that ends the watch. With `once`, it is decided on all rows at the end."""
        if self._once or not self._options.get("rollout"):
            return None
        return rollout.decision(self.state, self._margin, self._unfinished())

    def _announce(self, alarm: Alarm) -> None:
        lines = alarm_lines(alarm)
        self._job.say("\n".join(lines))
        heading = f"judge watch, {self._options.get('name') or self._name}"
        self.outbox.post(Webhook.name, Webhook.message([heading, *lines], alarm.model_dump()))

    def _commit(self) -> None:
        self._saved.commit(self.state.model_dump_json())

    def _report(self) -> WatchReport:
        return self._reporter.report(self._rows.judges, self.outbox.unsent, self._unfinished())

    def status(self) -> dict[str, Any]:
        return self._report().model_dump(mode="json")

    def finish(self) -> None:
        """Call it before the outbox closes, so that the last alarms are sent."""
        self._alarms.announce_withheld(ending=True)
        if self._follower:
            self._saved.save_cursors(self._follower.cursors())
            for name in self._follower.half_written:
                self._reporter.note(f"{name} ends in a half-written record, which is read once it is whole.")
        self._commit()

    def last_report(self) -> WatchReport:
        unfinished = self._unfinished()
        if self.state.forbids and self.inbox.size and not self._checked_backlog:
            unfinished = f"it was stopped before it checked {plural(self.inbox.size, 'waiting record')}"
        report = self._reporter.report(self._rows.judges, self.outbox.unsent, unfinished)
        self._reporter.conclude(report)
        self._commit()
        return report
