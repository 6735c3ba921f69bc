"""The process that is connected to Ray for a job. `DriverProcess` starts it.

In the job's own process, Ray would ignore settings if it had been imported before, would record the command
line, where an API base may hold a login, and would end the process when the cluster's head is lost.

It reads the cluster's address, then one `[id, command, arguments...]` a line, and answers `[id, outcome]`.
It ends when its input does.
"""

import asyncio
import json
import os
from contextlib import AsyncExitStack, ExitStack
from typing import TYPE_CHECKING, Any, TextIO

from judge.common.errors import FatalError
from judge.dispatch.ray.cluster import joined

if TYPE_CHECKING:
    from judge.dispatch.ray.pool import Pool


class _Server:
    def __init__(self, answers: TextIO, problem: str | None) -> None:
        self._answers, self._problem = answers, problem
        self._pools: dict[int, Pool] = {}
        self._open_pools = AsyncExitStack()

    async def serve(self, commands: TextIO) -> None:
        running: dict[int, asyncio.Task[None]] = {}
        async with self._open_pools:
            while line := await asyncio.to_thread(commands.readline):
                id, command, *arguments = json.loads(line)
                if command != "cancel":
                    running[id] = asyncio.create_task(self._answer(id, command, arguments))
                    running[id].add_done_callback(lambda _, id=id: running.pop(id))  # type: ignore[misc]
                elif id in running:
                    running[id].cancel()
            for task in running.values():
                task.cancel()
            await asyncio.gather(*running.values(), return_exceptions=True)

    async def _answer(self, id: int, command: str, arguments: list[Any]) -> None:
        try:
            if command == "open":
                outcome = await self._open(id, *arguments)
            else:
                pool, request = arguments
                outcome = await self._pools[pool].carry_out(request)
        except FatalError as error:
            outcome = {"fatal": str(error)}
        except Exception as error:  # the job must not wait for ever
            outcome = {"fatal": f"The connection to Ray failed with {type(error).__name__}."}
        print(json.dumps([id, outcome]), file=self._answers, flush=True)

    async def _open(self, id: int, recipe: str, remote: bool) -> dict[str, Any]:
        if self._problem:
            raise FatalError(self._problem)
        from judge.dispatch.ray.pool import open_pool

        self._pools[id] = pool = await self._open_pools.enter_async_context(open_pool(recipe, remote=remote))
        return {"pool": id, "workers": len(pool.workers)}


def main() -> None:
    # Ray's processes inherit the standard streams, and must not hold or write to the job's pipes.
    commands, answers = os.fdopen(os.dup(0), encoding="ascii"), os.fdopen(os.dup(1), "w", encoding="ascii")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    with ExitStack() as connection:
        problem = None
        try:
            connection.enter_context(joined(json.loads(commands.readline())))
        except FatalError as error:
            problem = str(error)
        asyncio.run(_Server(answers, problem).serve(commands))


if __name__ == "__main__":
    main()
