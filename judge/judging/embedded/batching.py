"""Gathers the texts of many rows into batches of one length, for a model in this process."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any, Generic, Protocol, TypeVar

from judge.common.errors import FatalError

Tokens = list[Any]
Waiting = tuple[Tokens, asyncio.Future[float]]


class BatchModel(Protocol):
    workers: int
    """How many batches it reads at once."""
    batch_tokens: int
    """The most tokens that a batch of several texts may hold."""

    def score_batch(self, batch: list[Tokens]) -> list[float]: ...


Loaded = TypeVar("Loaded", bound=BatchModel)


class LengthBatcher(Generic[Loaded]):
    """For one job. It keeps the model's workers busy, taking the lengths in turn so that no text is left out.

    Padding would change the order of sums, which int8 rounding can turn into 0.1 of a chance.
    """

    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load = load
        self._model: Loaded | None = None
        self._starting = asyncio.Lock()
        self._by_length: dict[int, list[Waiting]] = {}
        self._arrived = asyncio.Event()
        self._workers: list[asyncio.Task[None]] = []

    async def model(self) -> Loaded:
        """The first call loads it, and starts the workers that `scores` needs."""
        async with self._starting:
            if self._model is None:
                self._model = model = await asyncio.to_thread(self._load)
                self._workers = [asyncio.create_task(self._work(model)) for _ in range(model.workers)]
        return self._model

    async def scores(self, texts: Iterable[Tokens]) -> list[float]:
        loop = asyncio.get_running_loop()
        waiting: list[Waiting] = [(tokens, loop.create_future()) for tokens in texts]
        for tokens, future in waiting:
            self._by_length.setdefault(len(tokens), []).append((tokens, future))
        self._arrived.set()
        return await asyncio.gather(*(future for _, future in waiting))

    def close(self) -> None:
        for worker in self._workers:
            worker.cancel()

    async def _work(self, model: Loaded) -> None:
        while await self._arrived.wait():
            if not self._by_length:
                self._arrived.clear()
            elif batch := [item for item in self._take(model.batch_tokens) if not item[1].done()]:
                await self._run(model, batch)

    def _take(self, batch_tokens: int) -> list[Waiting]:
        length = next(iter(self._by_length))
        waiting = self._by_length.pop(length)
        room = max(batch_tokens // length, 1)
        if len(waiting) > room:
            self._by_length[length] = waiting[room:]
        return waiting[:room]

    async def _run(self, model: Loaded, batch: list[Waiting]) -> None:
        try:
            scores = await asyncio.to_thread(model.score_batch, [tokens for tokens, _ in batch])
        except Exception as error:  # A worker that died of it would leave its rows waiting for ever.
            for _, future in batch:
                if not future.done():
                    future.set_exception(FatalError(f"The embedded model failed: {error}"))
        else:
            for (_, future), score in zip(batch, scores, strict=True):
                if not future.done():
                    future.set_result(score)
