"""Gathers the prompts of many rows into batches of about one length."""

import asyncio
from itertools import count
from typing import TYPE_CHECKING

from judge.core.errors import FatalError

if TYPE_CHECKING:
    from judge.models.embedded.engine import Engine

# Larger batches no longer fit a core's cache, and are slower.
CPU_BATCH_TOKENS = 768
GPU_BATCH_TOKENS = 16_384

Waiting = tuple[list[str], asyncio.Future[float]]


class Batches:
    """Keeps each of the engine's workers busy. A batch forms around the oldest prompt, so none starves."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._waiting: dict[int, Waiting] = {}
        self._tickets = count()
        self._arrived = asyncio.Event()
        self._workers = [asyncio.create_task(self._work()) for _ in range(engine.workers)]

    def submit(self, tokens: list[str]) -> asyncio.Future[float]:
        chance = asyncio.get_running_loop().create_future()
        self._waiting[next(self._tickets)] = (tokens, chance)
        self._arrived.set()
        return chance

    def close(self) -> None:
        for worker in self._workers:
            worker.cancel()

    async def _work(self) -> None:
        while await self._arrived.wait():
            if not self._waiting:
                self._arrived.clear()
            elif batch := [item for item in self._take() if not item[1].done()]:
                await self._run(batch)

    def _take(self) -> list[Waiting]:
        length = len(next(iter(self._waiting.values()))[0])
        room = (GPU_BATCH_TOKENS if self._engine.on_gpu else CPU_BATCH_TOKENS) // length
        gaps = ((abs(len(tokens) - length), ticket) for ticket, (tokens, _) in self._waiting.items())
        nearest = sorted((gap, ticket) for gap, ticket in gaps if gap <= length // 2)
        return [self._waiting.pop(ticket) for _, ticket in nearest[: max(room, 1)]]

    async def _run(self, batch: list[Waiting]) -> None:
        try:
            chances = await asyncio.to_thread(self._engine.chance_of_yes, [tokens for tokens, _ in batch])
        except Exception as error:  # A worker that died of it would leave its rows waiting for ever.
            for _, future in batch:
                if not future.done():
                    future.set_exception(FatalError(f"The embedded model failed: {error}"))
        else:
            for (_, future), chance in zip(batch, chances, strict=True):
                if not future.done():
                    future.set_result(chance)
