"""One cap on cost and one on calls, for the judge and the writer together."""

from typing import Any

from judge.core.errors import FatalError
from judge.dispatch.dispatcher import Dispatcher
from judge.dispatch.line import Line
from judge.models.seam import CallFailed, Model, Reply, Request


class OutOfBudget(FatalError):
    """A limit was reached. A search ends there with what it has, and anything else stops."""


class Metered(Dispatcher):
    """Counts each request that is sent, retries included, and sends none past `max_calls`."""

    def __init__(self, *arguments: Any, max_calls: int | None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.max_calls, self.calls = max_calls, 0

    def _line(self, model: Model) -> Line:
        if model in self._lines:
            return self._lines[model]
        line = super()._line(model)
        attempt = line.attempt

        async def counted(request: Request) -> tuple[Reply, float | None]:
            if self.max_calls is not None and self.calls >= self.max_calls:
                raise CallFailed("budget", "The call limit is reached. Raise --max-calls to go on.")
            self.calls += 1
            try:
                return await attempt(request)
            except CallFailed as failure:
                self.calls -= failure.cause == "budget"
                raise

        line.attempt = counted  # type: ignore[method-assign]
        return line

    def since(self, calls: int, spent_usd: float | None) -> tuple[int, float | None]:
        """The calls and the spend since they stood at these."""
        now = self.account.spent_usd
        return self.calls - calls, None if now is None or spent_usd is None else now - spent_usd
