"""A small agent: a model, instructions and tools."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from judge.agents.schemas import ReplySchema
from judge.agents.session import STEPS
from judge.agents.tools import BadCall, Tool
from judge.common.costs import total_cost
from judge.common.errors import FatalError, InputError, error_text, suggest
from judge.common.sync import blocking
from judge.common.text import as_text
from judge.core.run import OVER_JOB_CAP, Message, Run, Step, Usage
from judge.dispatch.dispatcher import Dispatcher
from judge.dispatch.spend import OverCap, require_price
from judge.jobs.job import CURRENT, Job
from judge.models.base import Model, Price, Reply, Request
from judge.models.choose import Route, choose_model
from judge.reader import plain, read_chat, read_step, unfinished


class Worker:
    """Asks a model, runs the tools that it calls, and repeats until it replies. It keeps no state.

    Tools are plain typed functions. A parameter called `env`, or the `self` of an unbound method, takes the
    run's environment and is hidden from the model. `max_cost_usd` and `max_turns` limit each run.
    """

    def __init__(
        self,
        model: str | Model,
        instructions: str = "",
        *,
        tools: Iterable[Callable[..., Any]] = (),
        response_schema: type[BaseModel] | dict[str, Any] | None = None,
        max_cost_usd: float | None = None,
        max_turns: int = 10,
        settings: dict[str, Any] | None = None,
        api_base: str | None = None,
        api_key: str | None = None,
        via: Route = "auto",
        timeout: float | None = None,
        price: Price | None = None,
    ) -> None:
        self._connection: Any = {"api_base": api_base, "api_key": api_key, "via": via, "timeout": timeout}
        self.model = choose_model(model, price=price, **self._connection)
        if not isinstance(instructions, str):
            raise InputError("The instructions must be text. Give tools as tools=[...].")
        if not isinstance(tools, Iterable) or isinstance(tools, str):
            raise InputError("`tools` must be a list of functions. Put one function in a list.")
        if not (isinstance(max_turns, int) and max_turns > 0):
            raise InputError(f"max_turns must be a whole number above 0, not {max_turns!r}.")
        if max_cost_usd is not None:
            if not (isinstance(max_cost_usd, int | float) and 0 <= max_cost_usd < math.inf):
                raise InputError(f"max_cost_usd must be a number of dollars from 0 up, not {max_cost_usd!r}.")
            require_price(self.model)
        self.instructions = instructions
        self.tools: dict[str, Tool] = {}
        for tool in map(Tool, tools):
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise InputError(f"Two tools are called {tool.name}. Rename one.")
        self.response_schema = response_schema
        self._form = None if response_schema is None else ReplySchema(response_schema)
        self.max_cost_usd = max_cost_usd
        self.max_turns = max_turns
        self._request = Request(
            messages=[{"role": "system", "content": instructions}] if instructions else [],
            schema=self._form.schema if self._form else None,
            tools=[tool.schema for tool in self.tools.values()] or None,
            settings=dict(settings or {}),
        )

    def with_changes(self, **changes: Any) -> "Worker":
        """A copy with other arguments. Another model of the same provider keeps the server and key."""
        kept = ("model", "instructions", "response_schema", "max_cost_usd", "max_turns")
        arguments = {name: getattr(self, name) for name in kept}
        arguments |= {
            "tools": [tool.function for tool in self.tools.values()],
            "settings": self._request.settings,
        }
        provider, slash, _ = self.model.name.partition("/")
        if slash and str(changes.get("model")).startswith(f"{provider}/") and "api_base" not in changes:
            arguments |= self._connection
        return Worker(**arguments | changes)

    def __repr__(self) -> str:
        return f"Worker({self.model.name!r}, tools={list(self.tools)})"

    async def arun(self, input: str | list[Message] | dict[str, Any], env: Any = None) -> Run:
        """Answers text, a chat, or a dict as JSON. A run that cannot finish is returned with its steps."""
        if env is None and (lacking := [tool.name for tool in self.tools.values() if tool.needs_environment]):
            raise InputError(
                f"The tool {lacking[0]} needs an environment. Call worker(input, env), or give the suite one."
            )
        request = replace(self._request, messages=[*self._request.messages, *_input_messages(input)])
        async with Job({"max_cost_usd": self.max_cost_usd}) as job:
            # A model with no price cannot be held to a cap. A suite's report says so.
            if (outer := CURRENT.get()) and self.model.price:
                job.account.outer = outer.account
            return await _WorkerRun(self, job.dispatcher, request, env).run()

    run = __call__ = blocking(arun)


class _WorkerRun:
    """One run of a Worker."""

    def __init__(self, worker: Worker, dispatcher: Dispatcher, request: Request, env: Any) -> None:
        self._worker, self._dispatcher, self._request, self._env = worker, dispatcher, request, env
        self._messages = list(request.messages)
        # By the message's index: reasoning, which is sent back to the model but not kept in the Run.
        self._resend: dict[int, dict[str, Any]] = {}
        # In a suite, other Workers of the same run add to this list too.
        self._all_steps = [] if (shared := STEPS.get()) is None else shared
        self._own_steps: list[int] = []
        self._usage = Usage()
        self._cost: float | None = 0.0
        self._started = time.perf_counter()

    async def run(self) -> Run:
        cap = self._worker.max_cost_usd
        for _ in range(self._worker.max_turns):
            messages = [message | self._resend.get(at, {}) for at, message in enumerate(self._messages)]
            request = replace(self._request, messages=messages)
            answer = await self._dispatcher.ask_once(self._worker.model, request)
            self._usage += answer.usage
            self._cost = total_cost((self._cost, answer.cost_usd))
            if isinstance(answer.failure, OverCap) and answer.failure.account is not self._dispatcher.account:
                return self._ended(OVER_JOB_CAP, answer.failure.message)
            if answer.failure and answer.failure.cause == "budget":
                return self._ended(
                    "out_of_budget",
                    f"The budget of ${cap:g} has no room for the most that the next call may cost. "
                    "Raise max_cost_usd, or lower the max_tokens setting.",
                )
            if answer.failure:
                return self._ended("error", answer.failure.message)
            reply = answer.value
            assert reply is not None
            indexes = self._record(reply)
            if cap is not None and self._cost is not None and self._cost > cap:
                spent = f"The run cost ${self._cost:.2g}, which passes its budget of ${cap:g}."
                return self._ended("out_of_budget", spent, reply.text)
            if reply.problem == "cut_off":
                cut = "The reply was cut off at the output limit. Raise the max_tokens setting."
                return self._ended("cut_off", cut, reply.text)
            if not reply.tool_calls:
                return self._replied(reply.text, refused=reply.problem == "refused")
            for call, index in zip(reply.tool_calls, indexes, strict=True):
                await self._call_tool(call, index)
        limit = f"The model was still calling tools at the limit of max_turns={self._worker.max_turns}."
        return self._ended("out_of_turns", limit)

    def _record(self, reply: Reply) -> range:
        """A tool call is a step as soon as the model asks for it. Returns the indexes of the new steps."""
        calls = {"content": reply.text or None, "tool_calls": reply.tool_calls} if reply.tool_calls else {}
        self._resend[len(self._messages)] = reply.resend
        self._messages.append({"role": "assistant", "content": reply.text} | calls)
        indexes = range(len(self._all_steps), len(self._all_steps) + len(reply.tool_calls))
        self._all_steps.extend(map(_requested_step, reply.tool_calls))
        self._own_steps.extend(indexes)
        return indexes

    async def _call_tool(self, call: dict[str, Any], index: int) -> None:
        def update(**fields: Any) -> None:
            self._all_steps[index] = self._all_steps[index].model_copy(update=fields)

        step, tools = self._all_steps[index], self._worker.tools
        error: str | None = None
        result = None
        try:
            if step.name not in tools:
                hint = suggest(step.name, tools) if tools else "There are no tools."
                raise BadCall(f"There is no tool called {step.name!r}. {hint}")
            arguments = tools[step.name].validated(call["function"].get("arguments") or "")
            # Checks must see what the tool got: an order sent as "1044" is order 1044.
            update(args={name: plain(arguments.get(name, sent)) for name, sent in (step.args or {}).items()})
            result = plain(await tools[step.name].call(arguments, self._env))
        except FatalError:
            raise
        except Exception as raised:
            error = str(raised) if isinstance(raised, BadCall) else error_text(raised)
        update(result=result, error=error)
        content = f"Error: {error}" if error else as_text(result)
        self._messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})

    def _replied(self, text: str, refused: bool) -> Run:
        if refused and not text:
            return self._ended("error", "The provider filtered out the reply.")
        if (form := self._worker._form) is None:
            return self._ended("completed", None, text)
        try:
            output, data = form.read(text)
        except ValueError as error:
            return self._ended("invalid_reply", f"The reply is not a valid {form.name}. {error}", text)
        return self._ended("completed", None, output, data)

    def _ended(self, status: str, error: str | None, output: str = "", data: Any = None) -> Run:
        return Run(
            output=output,
            status=status,
            error=error,
            steps=[self._all_steps[index] for index in self._own_steps],
            data=data,
            messages=self._messages,
            usage=self._usage,
            cost_usd=self._cost,
            seconds=time.perf_counter() - self._started,
        )


def _requested_step(call: dict[str, Any]) -> Step:
    """A model can ask for a tool with no name."""
    function = call["function"]
    return unfinished(read_step({"name": function["name"] or "?", "args": function.get("arguments") or {}}))


def _input_messages(input: Any) -> list[Message]:
    """A user's turns go as they are, pictures and all. The others are put in OpenAI's form."""
    if isinstance(input, str | dict):
        return [{"role": "user", "content": as_text(input)}]
    if not isinstance(input, list) or not input:
        raise InputError(f"A Worker's input is text, a chat's messages or a dict, not {input!r:.60}.")
    messages: list[Message] = []
    for item in input:
        chat = read_chat([item])[1]
        if chat.unread:
            raise InputError(chat.unread[0])
        turns = chat.messages or []
        roles = [turn["role"] for turn in turns]
        is_users = isinstance(item, dict) and item.get("role") == "user" and roles == ["user"]
        messages += [item] if is_users else [{k: v for k, v in t.items() if k != "is_error"} for t in turns]
    return messages
