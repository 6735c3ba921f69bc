"""Threads for sync agents and tools. Python's pool would keep the process alive for one that hangs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from queue import SimpleQueue
from threading import Thread
from typing import Any

_Returned = tuple[Any, BaseException | None]
_Call = tuple[Callable[[], Any], Context, asyncio.Future[_Returned]]


class AgentThread:
    """Each run stays on one thread, since its environment may hold objects that are tied to a thread."""

    def __init__(self) -> None:
        self.busy = False
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        Thread(target=self._serve, name="judge-agent", daemon=True).start()

    async def call(self, context: Context, function: Callable[[], Any]) -> Any:
        done: asyncio.Future[_Returned] = asyncio.get_running_loop().create_future()
        self.busy = True
        self._calls.put((function, context, done))
        value, error = await done
        if isinstance(error, StopIteration):  # a coroutine cannot raise it
            raise RuntimeError("StopIteration was raised") from error
        if error is not None:
            raise error
        return value

    def close(self) -> None:
        self._calls.put(None)

    def _serve(self) -> None:
        while call := self._calls.get():
            function, context, done = call
            outcome: _Returned
            try:
                outcome = (context.run(function), None)
            except BaseException as error:
                outcome = (None, error)
            self.busy = False
            with suppress(RuntimeError):  # the job may have ended long ago
                done.get_loop().call_soon_threadsafe(_set_result, done, outcome)


def _set_result(done: asyncio.Future[_Returned], outcome: _Returned) -> None:
    if not done.cancelled():
        done.set_result(outcome)
