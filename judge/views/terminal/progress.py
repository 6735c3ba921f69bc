"""Shows on stderr how a job is going."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from judge.common.text import dollars, plural
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.dispatch.spend import Account
    from judge.jobs.job import Job
    from judge.reports.summary import Tally

LOG_EVERY_SECONDS = 15


@asynccontextmanager
async def progress(tally: "Tally", job: "Job") -> AsyncIterator[None]:
    about, account, store = tally.about, job.account, job.store.path
    say(f"{about.source}: {plural(about.planned, 'run' if about.kind == 'run' else 'row')}")
    judges = [f"Judge: {judge.name}, on {judge.model}" for judge in about.judges if judge.model]
    for line in filter(None, [about.layout, *dict.fromkeys(judges), *about.notes]):
        say(line)
    if job.options.get("batch"):  # the batches say how far they are
        yield
        return
    meter = asyncio.create_task((_bar if sys.stderr.isatty() else _log)(tally, account))
    try:
        try:
            yield
        finally:
            meter.cancel()
            await asyncio.wait([meter])
    except BaseException:
        if store and tally.rows:
            say(
                f"Stopped after {tally.rows:,} of {about.planned:,}; spent {dollars(account.spent_usd)}. "
                f"Finished judge calls are saved in {store}: run the same command to go on from there."
            )
        raise


async def _bar(tally: "Tally", account: "Account") -> None:
    from rich import progress as bars
    from rich.console import Console

    # A first run may download a model, which has a bar of its own.
    while not tally.rows:
        await asyncio.sleep(0.1)
    columns = [bars.BarColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.description}")]
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), "left", console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=tally.about.planned)
        while True:
            bar.update(task, completed=tally.rows, description=_state(tally, account))
            await asyncio.sleep(0.1)


async def _log(tally: "Tally", account: "Account") -> None:
    started = time.monotonic()
    while True:
        await asyncio.sleep(LOG_EVERY_SECONDS)
        done, planned = tally.rows, tally.about.planned
        seconds = (time.monotonic() - started) * (planned - done) / max(done, 1)
        left = f", {timedelta(seconds=round(seconds))} left" if done else ""
        say(f"{done:,}/{planned:,} {_state(tally, account)}{left}")


def _state(tally: "Tally", account: "Account") -> str:
    words = {"passed": "judged"} if tally.about.kind == "pairwise" else {}
    counts = [f"{count:,} {words.get(status, status)}" for status, count in sorted(tally.statuses.items())]
    return ", ".join([*counts, f"cost {dollars(account.spent_usd)}"])
