"""Carries out a job's requests on Ray, which it joins at the first cache miss."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from judge.common.errors import FatalError, InputError
from judge.dispatch.ray.driver_process import LOST, DriverProcess, Outcome, driver_process
from judge.dispatch.ray.node import recipe_of, reply_from
from judge.models.base import CallFailed, Model, Reply, Request, Send

MAX_NODES = 32
"""The default concurrency of the embedded model stops growing here."""


class OnRay(NamedTuple):
    send: Send
    workers: int


class RayEngine:
    def __init__(self, address: str | None) -> None:
        if find_spec("ray") is None:
            raise InputError("The Ray engine needs its extra. Run `pip install 'calibrated-judge[ray]'`.")
        self._address = address or os.environ.get("RAY_ADDRESS") or "local"
        self._driver: DriverProcess | None = None
        self._starting = asyncio.Lock()

    @staticmethod
    def takes(model: Model) -> bool:
        """Whether a node can rebuild it. A node may not have the code of a user's subclass."""
        return type(model).__module__.startswith("judge.") and model.recipe() is not None

    async def connect(self, model: Model, clients: AsyncExitStack) -> OnRay:
        """Starts the model's workers. Closing `clients` stops them."""
        if "ray" in sys.modules and sys.modules["ray"].is_initialized():  # the user's own connection
            from judge.dispatch.ray.pool import open_pool

            pool = await clients.enter_async_context(open_pool(recipe_of(model), remote=model.remote))
            return OnRay(partial(_send, pool.carry_out), len(pool.workers))
        async with self._starting:
            self._driver = self._driver or await clients.enter_async_context(driver_process(self._address))
        opened = await self._driver.ask("open", recipe_of(model), model.remote)
        if "fatal" in opened:
            raise FatalError(opened["fatal"])
        carry_out = partial(self._driver.ask, "carry out", opened["pool"])
        return OnRay(partial(_send, carry_out), opened["workers"])


async def _send(carry_out: Callable[[str], Awaitable[Outcome]], request: Request) -> Reply:
    outcome = await carry_out(json.dumps(asdict(request)))
    if outcome is LOST:
        # The call may have been made, so it stays charged. The retry then stops the job.
        raise CallFailed("provider", LOST["fatal"], retry=True, retry_after=0, maybe_billed=True)
    return reply_from(outcome)


def concurrency_on_ray(model: Model, nodes: int = MAX_NODES) -> int:
    return model.concurrency * (min(max(nodes, 1), MAX_NODES) if model.scales_with_nodes else 1)
