"""One model's workers on a Ray cluster, one to a node, as the driver sees them."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from judge.common.errors import FatalError
from judge.dispatch.ray.node import NodeWorker
from judge.models.base import CallFailed
from judge.models.secrets import scrubbed

Node = dict[str, Any]

DISTRIBUTION = "calibrated-judge"
GROUP_SIZE = 32
GATHER_SECONDS = 0.02
POLL_SECONDS = 1.0
START_SECONDS = 120.0
MAX_STARTS = 3
"""On one node, in a row, with no request carried out."""
MAX_CALLS = 10_000


@asynccontextmanager
async def open_pool(recipe: str, *, remote: bool) -> AsyncIterator["Pool"]:
    """`recipe` and `remote` are the model's. This process must have joined Ray."""
    pool = Pool(recipe, remote=remote)
    try:
        await pool.open()
        yield pool
    finally:
        await pool.close()


class Pool:
    """Follows the cluster: a node that joins gets a worker, and a worker that dies is replaced."""

    def __init__(self, recipe: str, *, remote: bool) -> None:
        self._recipe, self._remote = recipe, remote
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._starts = Counter[str]()
        self._starting: set[str] = set()
        self._changed = asyncio.Event()
        self._last_problem = "No node has a CPU."
        self._fatal: str | None = None
        self.workers: list[_Remote] = []

    async def open(self) -> None:
        """Waits for every node, so that one that is wrongly set up stops the job before any call."""
        await self._check_nodes()
        while self._starting and not self._fatal:
            await self._change()
        self._watcher = asyncio.create_task(self._watch())

    async def close(self) -> None:
        tasks = [task for task in (self._watcher, *self._tasks.values()) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def carry_out(self, request: str) -> dict[str, Any]:
        """Takes a request as JSON, and returns an outcome that `reply_from` reads."""
        if self.workers and not self._fatal:
            worker = min(self.workers, key=lambda worker: (worker.load, worker.asked_at))
            return await worker.ask(request)
        while not (self.workers or self._fatal):
            await self._change()
        if self._fatal:
            raise FatalError(self._fatal)
        # A retry goes through the rate limits. Otherwise all waiting requests would be sent at once.
        return {"failed": vars(CallFailed("provider", "No Ray worker was up.", retry=True, retry_after=0))}

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _stop(self, message: str) -> None:
        self._fatal = self._fatal or message
        self._changed.set()

    async def _watch(self) -> None:
        try:
            while True:
                await self._check_nodes()
                await asyncio.sleep(POLL_SECONDS)
        except RayError as error:
            self._stop(f"The Ray cluster does not answer: {scrubbed(str(error), ())}")

    async def _check_nodes(self) -> None:
        for node in await asyncio.to_thread(ray.nodes):
            name = node["NodeID"]
            usable = node["Alive"] and node["Resources"].get("CPU") and self._starts[name] < MAX_STARTS
            if usable and name not in self._tasks:
                self._starts[name] += 1
                self._starting.add(name)
                self._tasks[name] = asyncio.create_task(self._run_worker(node))
        if not self._tasks:
            self._stop(f"The Ray cluster has no node left that can run a worker. {self._last_problem}")

    async def _run_worker(self, node: Node) -> None:
        """Starts a worker on the node, and cleans up when it is lost."""
        name, worker = node["NodeID"], None
        actor: Any = None
        # No core is reserved: two models, or the user's own tasks, would wait for each other.
        place = {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(name, soft=False)}
        gpus = 0.01 if node["Resources"].get("GPU") and not self._remote else 0
        try:
            async with asyncio.timeout(START_SECONDS):
                await _check_version(place)
                options = {**place, "num_gpus": gpus, "max_concurrency": MAX_CALLS}
                actor = ray.remote(NodeWorker).options(**options).remote()
                await actor.__ray_ready__.remote()
            if problem := await actor.start.remote(self._recipe):  # A download may take any time.
                raise FatalError(problem)
            self.workers.append(worker := _Remote(actor, 1 if self._remote else GROUP_SIZE))
            self._starting.remove(name)
            self._changed.set()
            await worker.lost.wait()
        except FatalError as error:
            self._stop(f"On the Ray node {node['NodeManagerAddress']}: {error}")
        except (RayError, TimeoutError) as error:
            self._last_problem = scrubbed(str(error), ()) or "A worker did not start in time."
        finally:
            if worker:
                self.workers.remove(worker)
                if worker.answered:
                    del self._starts[name]
            if actor and ray.is_initialized():  # Or the call would start a Ray.
                ray.kill(actor)
            self._starting.discard(name)
            del self._tasks[name]
            self._changed.set()


async def _check_version(place: dict[str, Any]) -> None:
    """Asks through the standard library, which a node has even if it lacks this package."""
    ours, theirs = version(DISTRIBUTION), "none"
    with suppress(PackageNotFoundError):
        theirs = await ray.remote(version).options(**place, max_retries=0).remote(DISTRIBUTION)
    if theirs != ours:
        raise FatalError(
            f"its version of {DISTRIBUTION} is {theirs}, and this machine's is {ours}. "
            f"Run `pip install '{DISTRIBUTION}[ray]=={ours}'` on every node."
        )


class _Remote:
    """Requests made at about the same time go as one call, and are answered together."""

    def __init__(self, actor: Any, group_size: int) -> None:
        self._actor = actor
        self._group_size = group_size
        self._group: dict[asyncio.Future[dict[str, Any]], str] = {}
        self._calls: set[asyncio.Task[None]] = set()
        self.load = 0
        self.asked_at = 0.0
        self.answered = False
        self.lost = asyncio.Event()

    async def ask(self, request: str) -> dict[str, Any]:
        if not 0 < len(self._group) < self._group_size:
            self._group = {}
            self._call = asyncio.create_task(self._send_group(self._group))
            self._calls.add(self._call)
            self._call.add_done_callback(self._calls.discard)
        group, call, outcome = self._group, self._call, asyncio.get_running_loop().create_future()
        group[outcome] = request
        self.load += 1
        self.asked_at = time.monotonic()
        try:
            return await outcome  # type: ignore[no-any-return]
        finally:
            self.load -= 1
            if outcome.cancelled() and all(other.done() for other in group):
                call.cancel()
                self._close(group)

    def _close(self, group: object) -> None:
        if self._group is group:
            self._group = {}

    async def _send_group(self, group: dict[asyncio.Future[dict[str, Any]], str]) -> None:
        if self._group_size > 1:
            await asyncio.sleep(GATHER_SECONDS)
        self._close(group)
        pending = self._actor.carry_out.remote(list(group.values()))
        try:
            outcomes = json.loads(await pending)
            self.answered = True
        except asyncio.CancelledError:
            if ray.is_initialized():
                ray.cancel(pending)
            raise
        except RayError as error:
            self.lost.set()
            message = f"A Ray worker was lost: {scrubbed(str(error), ())}"
            lost = CallFailed("provider", message, retry=True, maybe_billed=True)
            outcomes = [{"failed": vars(lost)}] * len(group)
        for waiting, outcome in zip(group, outcomes, strict=True):
            if not waiting.done():
                waiting.set_result(outcome)
