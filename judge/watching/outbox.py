"""What is to be sent waits in the store, so that neither a restart nor a service that is down loses it."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from judge.core.result import Result
from judge.store.watches import QueuedMessage, SavedWatch
from judge.watching.state import Counts
from judge.watching.targets import NotSent, Payload, Target, scores_of

if TYPE_CHECKING:
    from aiohttp import ClientSession

MAX_MESSAGES = 100_000
MAX_TRIES = 12
"""For a score whose span the service does not have."""
POLL_SECONDS = 0.25
REQUEST_SECONDS = 15
LONGEST_PAUSE_SECONDS = 60
LAST_TRIES = 3


class Outbox:
    def __init__(
        self, saved: SavedWatch, targets: list[Target], counts: Counts, note: Callable[[str], None]
    ) -> None:
        self._saved, self._targets, self._counts, self._note = saved, targets, counts, note
        self._sizes = {target.name: saved.count_messages(target.name) for target in targets}
        self._busy: set[str] = set()
        """The targets that have just taken a batch, and are being sent the next."""

    @property
    def unsent(self) -> dict[str, int]:
        return {name: size for name, size in self._sizes.items() if size}

    async def make_room(self) -> None:
        """Waits for a target that is slow but working, so that nothing is dropped."""
        while any(self._sizes[name] > MAX_MESSAGES * 0.9 for name in self._busy):
            await asyncio.sleep(POLL_SECONDS)

    def post(self, name: str, payload: Payload) -> None:
        """It is sent once the store commits."""
        if name not in self._sizes:
            return
        if self._sizes[name] >= MAX_MESSAGES:
            self._counts.dropped_messages += 1
            self._note(
                f"{MAX_MESSAGES:,} messages wait for --{name}, so further ones are dropped and counted."
            )
        else:
            self._saved.post(name, json.dumps(payload))
            self._sizes[name] += 1

    def post_scores(self, result: Result, values: dict[str, Any]) -> None:
        if self._sizes.keys() <= {"webhook"}:
            return None
        trace = values.get("trace_id") or values.get("traceId")
        span = values.get("span_id") or values.get("spanId")
        if not trace:
            return self._note("A row with no `trace_id` has no trace to write its scores to.")
        for score in scores_of(result, str(trace), str(span) if span else None):
            for target in self._targets:
                if payload := target.payload(score):
                    self.post(target.name, payload)
        return None

    @asynccontextmanager
    async def sending(self) -> AsyncIterator[None]:
        """Sends while the watch runs, and at its end sends what is left."""
        if not self._targets:
            yield
            return
        from aiohttp import ClientSession, ClientTimeout

        async with ClientSession(timeout=ClientTimeout(REQUEST_SECONDS)) as session:
            ending = asyncio.Event()
            senders = [asyncio.create_task(self._keep_sending(it, session, ending)) for it in self._targets]
            try:
                yield
                ending.set()
                await asyncio.gather(*senders)
            finally:
                for sender in senders:
                    sender.cancel()
                await asyncio.wait(senders)

    async def _keep_sending(self, target: Target, session: "ClientSession", ending: asyncio.Event) -> None:
        pause = POLL_SECONDS
        while not ending.is_set():
            worked = await self._send_all(target, session, time.time())
            pause = POLL_SECONDS if worked else min(pause * 2, LONGEST_PAUSE_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(ending.wait(), pause)
        for attempt in range(LAST_TRIES):
            await asyncio.sleep(attempt * POLL_SECONDS * 2 if self._sizes[target.name] else 0)
            await self._send_all(target, session, math.inf)

    async def _send_all(self, target: Target, session: "ClientSession", due: float) -> bool:
        """False if the target could not be reached."""
        after = 0
        try:
            while messages := self._saved.messages(target.name, due, after, target.batch * target.at_once):
                batches = [messages[at : at + target.batch] for at in range(0, len(messages), target.batch)]
                worked = await asyncio.gather(*(self._send(target, session, batch) for batch in batches))
                self._saved.store.commit()
                if not all(worked):
                    return False
                after = messages[-1].id
                self._busy.add(target.name)
        finally:
            self._busy.discard(target.name)
        return True

    async def _send(self, target: Target, session: "ClientSession", messages: list[QueuedMessage]) -> bool:
        try:
            later = await target.send(session, [json.loads(message.payload) for message in messages])
        except NotSent as failure:
            if not failure.is_final:
                self._note(f"Cannot send to --{target.name}: {failure}. It is kept, and tried again.")
                return False
            if len(messages) > 1:  # so that one bad score does not take the others with it
                return all([await self._send(target, session, [message]) for message in messages])
            self._drop(target, messages[0], str(failure))
            return True
        for at, message in enumerate(messages):
            if at not in later:
                self._saved.sent(message)
                self._sizes[target.name] -= 1
            elif message.tries + 1 < MAX_TRIES:
                self._saved.send_later(message, time.time() + 2**message.tries)
            else:
                self._drop(target, message, "it does not have the span")
        return True

    def _drop(self, target: Target, message: QueuedMessage, why: str) -> None:
        self._saved.sent(message)
        self._sizes[target.name] -= 1
        self._counts.dropped_messages += 1
        self._note(f"A message for --{target.name} was dropped: {why}.")
