"""Every call from a job to a model goes through here. It owns the cache, retries, spend and clients."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar
from uuid import uuid4

from judge.common.costs import total_cost
from judge.common.digest import digest
from judge.common.sync import next_stage
from judge.core.run import Usage
from judge.core.verdict import Cause
from judge.dispatch import retries
from judge.dispatch.batches.deferrals import Deferrals
from judge.dispatch.connection import Connection
from judge.dispatch.ray.engine import RayEngine
from judge.dispatch.reply_group import ReplyGroup, was_busy
from judge.dispatch.retries import BadReply
from judge.dispatch.spend import Account, require_price
from judge.models.base import CallFailed, Model, Reply, Request
from judge.store.batches import any_deferred
from judge.store.calls import Attempt, save_call, saved_attempts
from judge.store.database import Store

T = TypeVar("T")

_PROBLEMS = {
    "cut_off": "The reply was cut off at the output limit. Keep it shorter.",
    "refused": "The model refused to reply.",
}


@dataclass(slots=True)
class Answer(Generic[T]):
    """The result of a call: a value, or the failure of its last attempt."""

    key: str
    attempts: list[Attempt]
    value: T | None = None
    failure: CallFailed | None = None

    @property
    def usage(self) -> Usage:
        if len(self.attempts) == 1:
            return self.attempts[0].usage
        return sum((attempt.usage for attempt in self.attempts), Usage())

    @property
    def cost_usd(self) -> float | None:
        return total_cost(attempt.cost_usd for attempt in self.attempts)


def cache_key(model: Model, request: Request) -> str:
    asked = [request.messages, request.schema, request.tools, request.settings, request.sample]
    return digest([model.identity, model.endpoint, *asked])


class Dispatcher:
    """A Job makes one, and closes it."""

    def __init__(
        self,
        store: Store,
        *,
        cache: bool = True,
        max_cost_usd: float | None = None,
        concurrency: int | None = None,
        rpm: float | None = None,
        tpm: float | None = None,
        ray: RayEngine | None = None,
    ) -> None:
        self.store = store
        self.account = Account(store, max_cost_usd)
        self.stops_when_down = True
        self.reused = 0
        self.deferrals = Deferrals(store) if cache and any_deferred(store) else None
        self._cache = cache
        self._limits = (concurrency, rpm, tpm)
        self._ray = ray
        self._clients = AsyncExitStack()
        self._connections: dict[object, Connection] = {}
        self._in_flight: dict[str, asyncio.Event] = {}
        self._replies = ReplyGroup()

    async def close(self) -> None:
        try:
            self.store.commit()
        finally:
            await self._clients.aclose()

    async def ask(
        self, model: Model, request: Request, read: Callable[[Reply], T], max_cost_usd: float | None = None
    ) -> Answer[T]:
        """Gets a reply that `read` accepts, from the cache or the model. `read` raises ValueError if not."""
        connection = self._connection(model)
        key = cache_key(model, request) if model.cacheable else uuid4().hex
        if not self._cache and (key in self._in_flight or saved_attempts(self.store, key)):
            key = uuid4().hex  # a fresh reply must not replace the one that earlier reports were scored from
        while same := self._in_flight.get(key):
            await same.wait()
        if attempts := saved_attempts(self.store, key):
            try:
                answer = Answer(key, attempts, read(Reply(**attempts[-1].reply or {})))
            except ValueError:
                pass  # another judge accepted this reply, and this one does not
            else:
                self.reused += 1
                connection.answered()
                return answer
        self._in_flight[key] = asyncio.Event()
        try:
            await next_stage()
            if self.deferrals:
                async with self.deferrals.through(connection, key) as batched:
                    return await self._call(batched, key, request, read, max_cost_usd)
            return await self._call(connection, key, request, read, max_cost_usd)
        finally:
            self._in_flight.pop(key).set()

    def has_reply(self, model: Model, request: Request) -> bool:
        """Whether `ask` would find it in the cache."""
        return self._cache and model.cacheable and bool(saved_attempts(self.store, cache_key(model, request)))

    async def ask_once(self, model: Model, request: Request) -> Answer[Reply]:
        """For a model that is under test: the cache is not used, and a refused or cut-off reply is kept."""
        return await self._call(self._connection(model), uuid4().hex, request, _unchanged, None)

    def _connection(self, model: Model) -> Connection:
        if model not in self._connections:
            connection = Connection(model, self.account, self._clients, *self._limits, ray=self._ray)
            connection.share_limits(self._connections.values())
            self._connections[model] = connection
        return self._connections[model]

    async def _call(
        self,
        connection: Connection,
        key: str,
        request: Request,
        read: Callable[[Reply], T],
        budget: float | None,
    ) -> Answer[T]:
        connection.raise_if_down()
        answer: Answer[T] = Answer(key, [])
        call, started_at = _Attempts(connection, request, read, budget, answer.attempts), time.monotonic()
        cpu_before = time.thread_time()
        try:
            answer.value = await retries.with_retries(call.attempt)
        except CallFailed as failure:
            answer.failure = failure
            if self.stops_when_down:
                connection.gave_up(failure, started_at)
        finally:
            if answer.attempts:
                valid = answer.attempts[-1].error is None
                save_call(self.store, key, connection.model.name, request.messages, answer.attempts, valid)
        if was_busy(started_at, cpu_before):
            await self._replies.join(len(self._in_flight))
            self.store.commit()
        else:
            await self.store.committed()
        return answer


@dataclass(slots=True)
class _Attempts(Generic[T]):
    """The attempts at one request."""

    connection: Connection
    request: Request
    read: Callable[[Reply], T]
    budget: float | None
    made: list[Attempt]
    _corrected: Request | None = None
    _charged: float = 0.0
    _bad_replies: int = 0
    _timeouts: int = 0

    async def attempt(self) -> T:
        request = self._corrected or self.request
        most = self._check_budget(request)
        try:
            reply, cost = await self.connection.attempt(request)
        except CallFailed as failure:
            if failure.cause != "budget":
                unknown = failure.maybe_billed and self.connection.model.price is None
                self.made.append(Attempt(error=failure.message, cost_usd=None if unknown else 0.0))
            self._charged += most if failure.maybe_billed else 0
            self._timeouts += failure.cause == "timeout"
            if self._timeouts >= retries.MAX_TIMEOUTS:
                failure.retry = False
            raise
        self._charged += most if cost is None else cost
        attempt = Attempt(reply=_kept(reply), usage=reply.usage, cost_usd=cost)
        self.made.append(attempt)
        try:
            if reply.problem and self.read is not _unchanged:
                raise ValueError(_PROBLEMS[reply.problem])
            return self.read(reply)
        except ValueError as error:
            attempt.error = str(error)
            raise self._ask_again(request, reply, error) from None

    def _check_budget(self, request: Request) -> float:
        """The most that the next attempt can cost, where this call has a budget."""
        if self.budget is None:
            return 0.0
        require_price(self.connection.model)
        most = self.connection.most_cost(request) or 0.0
        if self._charged + most > self.budget:
            raise CallFailed(
                "budget",
                f"A further attempt may cost ${most:.2g}, which passes this call's budget of "
                f"${self.budget:g}. Raise the budget, or lower the model's max_tokens setting.",
            )
        return most

    def _ask_again(self, request: Request, reply: Reply, error: ValueError) -> BadReply:
        self._bad_replies += 1
        correction = [
            {"role": "assistant", "content": reply.text[:2000].strip() or "(no reply)"},
            {
                "role": "user",
                "content": f"That reply cannot be used. {error}\nReply again, in the form asked for.",
            },
        ]
        higher = request.needs_higher_limit or (reply.problem == "cut_off" and reply.reasoned)
        messages = self.request.messages + correction
        self._corrected = replace(self.request, messages=messages, needs_higher_limit=higher)
        cause: Cause = "refused" if reply.problem == "refused" else "bad_reply"
        return BadReply(cause, str(error), retry=self._bad_replies < retries.MAX_BAD_REPLIES, error=error)


def _unchanged(reply: Reply) -> Reply:
    """As `read`, it accepts any reply, even one that is refused or cut off."""
    return reply


def _kept(reply: Reply) -> dict[str, Any]:
    fields = ("text", "tool_calls", "problem", "logprobs", "dropped")
    return {field: value for field in fields if (value := getattr(reply, field))}
