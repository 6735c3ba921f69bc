"""Keeps rows that get their replies at about the same time together."""

import asyncio
import time

QUIET_TURNS = 8
LONGEST_WAIT_SECONDS = 0.05
BUSY_SHARE = 0.8


def was_busy(since: float, cpu_before: float) -> bool:
    """Whether this thread hardly waited. If it did wait, a group would only leave the provider idle."""
    return time.thread_time() - cpu_before >= BUSY_SHARE * (time.monotonic() - since)


class ReplyGroup:
    """The rows of a group share one commit, and take each later step in turn, from warm CPU caches."""

    def __init__(self) -> None:
        self._waiting: list[asyncio.Future[None]] = []

    async def join(self, calls_in_flight: int) -> None:
        """Returns once every call has joined, or none has for a few turns of the event loop."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            loop.call_soon(self._release_when_quiet, calls_in_flight, deadline, 0, 0)
        self._waiting.append(released := loop.create_future())
        await released

    def _release_when_quiet(self, most: int, deadline: float, joined_before: int, quiet_turns: int) -> None:
        joined = len(self._waiting)
        quiet_turns = quiet_turns + 1 if joined == joined_before else 0
        if joined < most and quiet_turns < QUIET_TURNS and time.monotonic() < deadline:
            asyncio.get_running_loop().call_soon(
                self._release_when_quiet, most, deadline, joined, quiet_turns
            )
            return
        for released in self._waiting:
            if not released.cancelled():
                released.set_result(None)
        self._waiting.clear()
