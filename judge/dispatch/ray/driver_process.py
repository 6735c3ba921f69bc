"""Starts the process of `driver.py`, and exchanges commands and outcomes with it."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

Outcome = dict[str, Any]

MAX_LINE_BYTES = 2**30
STOP_SECONDS = 30
_ENDED = {"fatal": "The connection to Ray ended. Check `ray status`, then run the same command again."}
LOST = dict(_ENDED)
"""The outcome of a command that had been sent when the process ended."""


@asynccontextmanager
async def driver_process(address: str) -> AsyncIterator["DriverProcess"]:
    # In a session of its own, Ctrl-C does not reach it, and it stops Ray when its input is closed.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "judge.dispatch.ray.driver"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=MAX_LINE_BYTES,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    driver = DriverProcess(process.stdin, process.stdout, address)
    try:
        yield driver
    finally:
        process.stdin.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), STOP_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            driver.reading.cancel()


class DriverProcess:
    def __init__(self, commands: asyncio.StreamWriter, answers: asyncio.StreamReader, address: str) -> None:
        self._commands = commands
        self._ids = count()
        self._waiting: dict[int, asyncio.Future[Outcome]] = {}
        self.reading = asyncio.create_task(self._read(answers))
        self._write(address)

    async def ask(self, command: str, *arguments: object) -> Outcome:
        if self.reading.done():
            return _ENDED
        id = next(self._ids)
        self._waiting[id] = asyncio.get_running_loop().create_future()
        self._write([id, command, *arguments])
        try:
            return await self._waiting[id]
        except asyncio.CancelledError:
            self._write([id, "cancel"])
            raise
        finally:
            del self._waiting[id]

    def _write(self, value: object) -> None:
        if not self._commands.is_closing():
            self._commands.write(f"{json.dumps(value)}\n".encode())

    async def _read(self, answers: asyncio.StreamReader) -> None:
        try:
            while (line := await answers.readline()).endswith(b"\n"):
                self._deliver(*json.loads(line))
        finally:
            for id in self._waiting:
                self._deliver(id, LOST)

    def _deliver(self, id: int, outcome: Outcome) -> None:
        if (waiting := self._waiting.get(id)) and not waiting.done():
            waiting.set_result(outcome)
