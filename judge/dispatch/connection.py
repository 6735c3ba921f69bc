"""A job's connection to one model: its client, its rate limits, and whether the model is down."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import AsyncExitStack

from judge.common.errors import FatalError
from judge.core.run import Usage
from judge.dispatch.pacing import Rate, Slots
from judge.dispatch.ray.engine import RayEngine, concurrency_on_ray
from judge.dispatch.spend import Account, most_usage, require_price
from judge.models.base import FREE, CallFailed, Model, Reply, Request, Send

FAILED_CALLS_TO_STOP = 5


class Connection:
    def __init__(
        self,
        model: Model,
        account: Account,
        clients: AsyncExitStack,
        concurrency: int | None,
        rpm: float | None,
        tpm: float | None,
        ray: RayEngine | None = None,
    ) -> None:
        self.model = model
        self._ray = ray if ray and ray.takes(model) else None
        self._concurrency = concurrency
        self._account = account
        self._clients = clients
        self._send: Send | None = None
        self._connecting = asyncio.Lock()
        self._slots = Slots(concurrency or model.concurrency)
        self._requests = Rate(rpm) if rpm and model.remote else None
        self._tokens = Rate(tpm) if tpm and model.remote else None
        self._answered_at = 0.0
        self._failures: list[str] = []

    def share_limits(self, others: Iterable["Connection"]) -> None:
        """Judges that call the same model on the same server share its limits."""
        for other in others if self.model.remote else ():
            if (other.model.name, other.model.endpoint) == (self.model.name, self.model.endpoint):
                self._slots, self._requests, self._tokens = other._slots, other._requests, other._tokens

    async def attempt(self, request: Request) -> tuple[Reply, float | None]:
        """One request, with its cost if that is known."""
        send = self._send or await self._connect()
        taken_at = await self._slots.acquire()
        rate_limited = False
        try:
            return await self._charged(send, request)
        except CallFailed as failure:
            rate_limited = failure.cause == "rate_limit"
            raise
        finally:
            self._slots.release(taken_at, rate_limited=rate_limited)

    def most_cost(self, request: Request) -> float | None:
        price = self.model.price
        return None if price is None else price.of(most_usage(self.model, request))

    async def _connect(self) -> Send:
        async with self._connecting:
            if self._send is None and self._ray:
                send, workers = await self._ray.connect(self.model, self._clients)
                if not (self._concurrency or self.model.remote):
                    self._slots = Slots(concurrency_on_ray(self.model, workers))
                self._send = send
            elif self._send is None:
                self._send = await self._clients.enter_async_context(self.model.connect())
        return self._send

    async def _charged(self, send: Send, request: Request) -> tuple[Reply, float | None]:
        reserved = None
        if self._account.capped and self.model.price != FREE:
            require_price(self.model)
            await self._account.reserve(reserved := self.most_cost(request) or 0.0)
        self._account.count_call(reserved)
        try:
            reply = await self._rate_limited_send(send, request)
        except BaseException as error:
            unbilled = isinstance(error, FatalError) or (
                isinstance(error, CallFailed) and not error.maybe_billed
            )
            self._account.settle(0 if unbilled else self.most_cost(request), reserved)
            raise
        self.answered()
        cost = self.model.cost_of(reply.usage)
        self._account.settle(self.most_cost(request) if cost is None else cost, reserved)
        return reply, cost

    async def _rate_limited_send(self, send: Send, request: Request) -> Reply:
        held = 0
        if self._tokens:
            await self._tokens.take(held := _total(most_usage(self.model, request)))
        if self._requests:
            await self._requests.take(1)
        try:
            async with asyncio.timeout(self.model.timeout):
                reply = await send(request)
        except TimeoutError:
            message = f"No reply came within {self.model.timeout or 0:g} s."
            raise CallFailed("timeout", message, retry=True, maybe_billed=True) from None
        if self._tokens and reply.usage.input_tokens:
            self._tokens.refund(held - _total(reply.usage))
        return reply

    def answered(self) -> None:
        self._answered_at = time.monotonic()
        self._failures.clear()

    def gave_up(self, failure: CallFailed, started_at: float) -> None:
        """A call is out of retries. It counts towards an outage if no other was answered meanwhile."""
        # A request that is refused outright may be the row's fault, unless none has ever been accepted.
        suspect = failure.retry or failure.cause == "timeout"
        suspect |= failure.cause == "provider" and not self._answered_at
        if suspect and self.model.remote and started_at > self._answered_at:
            self._failures.append(failure.message)
            if not self._answered_at:
                self.raise_if_down()

    def raise_if_down(self) -> None:
        if len(self._failures) >= FAILED_CALLS_TO_STOP:
            raise FatalError(
                f"{self.model.name} seems to be down or wrongly set up: {len(self._failures)} calls in a row "
                f"failed. The last said: {self._failures[-1]}"
            )


def _total(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
