"""Calls an agent, once or turn by turn, in a fresh environment and within a time limit."""

import asyncio
import inspect
import time
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from contextvars import copy_context
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from judge.agents.session import SESSION, STEPS, Session
from judge.agents.threads import AgentThread
from judge.agents.worker import Worker
from judge.checks.marks import Found
from judge.common.errors import FatalError, InputError, error_text
from judge.core.case import Task
from judge.core.run import LogEntry, Run, Step
from judge.reader import UNFINISHED, UnreadError, plain, read_run, read_steps
from judge.running.suites.logs import LogCapture, attribute, lines_after, log_of, size_of


class AgentRunner:
    """Calls one agent, and holds what all the runs of a job share."""

    def __init__(
        self,
        agent: Callable[..., Any],
        environment: Callable[[], Any] | None,
        timeout: float | None,
        logger: str | None,
        log_file: Path | None,
    ) -> None:
        self.agent = agent.arun if isinstance(agent, Worker) else agent
        self.environment = environment
        self.timeout = timeout
        self.log_capture = None if logger is None else LogCapture(logger)
        self.log_file = log_file
        self.file_is_shared = False
        # Lines in one file, and replies in a queue, cannot be told apart by run.
        self.one_at_a_time = log_file is not None or (isinstance(agent, Worker) and agent.model.queued)
        self._is_async = any(map(inspect.iscoroutinefunction, (self.agent, type(self.agent).__call__)))
        self._idle: list[AgentThread] = []
        _check_arguments(self.agent, with_env=environment is not None)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        try:
            with self.log_capture.attached() if self.log_capture else nullcontext():
                yield
        finally:
            while self._idle:
                self._idle.pop().close()

    @asynccontextmanager
    async def run(self) -> AsyncIterator["LiveRun"]:
        """The environment stays open inside the block, for later turns and for the checks that read it."""
        thread = None if self._is_async else self._idle.pop() if self._idle else AgentThread()
        live = LiveRun(self, thread)
        try:
            yield live
        finally:
            await live.close()
            if thread and thread.busy:
                thread.close()
            elif thread:
                self._idle.append(thread)


class LiveRun:
    """One run of the agent, with its environment. A conversation calls the agent several times."""

    def __init__(self, runner: AgentRunner, thread: AgentThread | None) -> None:
        self.env: Any = None
        self.settled = True
        self.close_error: str | None = None
        self.session = Session()
        self.turn_findings: list[Found] = []
        self._runner = runner
        self._traced: list[Step] = []
        self._offset = size_of(runner.log_file) if runner.log_file else 0
        self._seen: dict[str, list[Any]] = {}
        self._thread = thread
        self._exits = AsyncExitStack()

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls the user's code, sync or async, on this run's thread if it has a free one."""
        if self._thread and not self._thread.busy:
            value = await self._thread.call(self._context, partial(function, *arguments))
        else:
            value = function(*arguments)
        return await value if inspect.isawaitable(value) else value

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Records steps and log entries across all turns, so that none from a background task is lost."""
        steps, session = STEPS.set(self._traced), SESSION.set(self.session)
        try:
            with (
                self._runner.log_capture.capturing()
                if self._runner.log_capture
                else nullcontext() as self._captured
            ):
                self._context = copy_context()
                yield
        finally:
            STEPS.reset(steps)
            SESSION.reset(session)

    async def call_agent(self, task: Task, read: Callable[[Any], Run] | None = None) -> Run:
        """What the agent said and did on this call alone. `read` reads what it returns."""
        runner, captured = self._runner, self._captured
        run = await self._call_with_timeout(task, read or partial(_read_answer, task))

        # A cancelled Worker may have left a sync tool running in its thread.
        tool_running = run.status == "timeout" and any(step.error == UNFINISHED for step in self._traced)
        still_running = tool_running or bool(self._thread and self._thread.busy)
        runner.file_is_shared |= still_running and runner.log_file is not None
        self.settled &= not (still_running or runner.file_is_shared) and (captured is None or captured.whole)
        env_log, env_steps = await self._read_env()
        logged = list(captured.entries) if captured else None
        if runner.log_capture and not runner.log_capture.is_used:
            logged, self.settled = None, False
        sources = {
            "environment": env_log,
            "logger": logged,
            "file": lines_after(runner.log_file, self._offset) if runner.log_file else None,
        }
        logs = [self._added(name, log) for name, log in sources.items()]
        traced, new_steps = self._added("traced", list(self._traced)), self._added("steps", env_steps)
        # An agent may return its environment's log and steps, which hold the earlier turns too.
        own_log, own_steps = None if run.log in sources.values() else run.log, run.steps
        if own_steps and _calls(own_steps) == _calls(env_steps or []):
            own_steps = own_steps[len(own_steps) - len(new_steps or ()) :]
        # Calls that were traced during the run count even if the returned reply lists none.
        steps = own_steps or traced or new_steps or (new_steps if own_steps is None else [])
        return run.model_copy(update={"log": _joined([own_log, *logs]), "steps": steps})

    def _added(self, source: str, items: list[Any] | None) -> list[Any] | None:
        """The items that are new since the last turn. If the list was emptied in between, all are."""
        if items is None:
            return None
        before, self._seen[source] = self._seen.get(source, []), items
        return items[len(before) :] if items[: len(before)] == before else items

    async def _call_with_timeout(self, task: Task, read: Callable[[Any], Run]) -> Run:
        limit = asyncio.timeout(self._runner.timeout)
        started = time.perf_counter()
        try:
            async with limit:
                given = [task if isinstance(task, str) else deepcopy(task)]
                if self._runner.environment:
                    if self.session.turn == 1:
                        await self._enter(await self.call(self._runner.environment))
                        started = time.perf_counter()
                    given.append(self.env)
                run = read(await self.call(self._runner.agent, *given))
        except UnreadError as error:
            run = Run(unread=[str(error)])
        except FatalError:
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (running := asyncio.current_task()) and running.cancelling():
                raise
            run = Run(
                status="error", error=error_text(error), traceback="".join(traceback.format_exception(error))
            )
        seconds = time.perf_counter() - started
        # An async agent that blocks the loop returns before the limit can expire.
        if limit.expired() or (self._runner.timeout is not None and seconds > self._runner.timeout):
            late = f"it passed its time limit of {self._runner.timeout:g} s"
            run = run.model_copy(update={"status": "timeout", "error": late})
        return run if run.seconds is not None else run.model_copy(update={"seconds": seconds})

    async def _enter(self, made: Any) -> None:
        entered = None
        if hasattr(made, "__aenter__"):
            entered = await self._exits.enter_async_context(made)
        elif hasattr(made, "__enter__"):
            entered = await self.call(made.__enter__)
            self._exits.push_async_callback(self.call, made.__exit__, None, None, None)
        self.env = made if entered is None else entered

    async def _read_env(self) -> tuple[list[LogEntry] | None, list[Step] | None]:
        if self.env is None:
            return None, None
        try:
            log = await self.call(log_of, self.env)
        except FatalError:
            raise
        except Exception:
            log, self.settled = None, False
        try:
            steps, unread = read_steps(list(attribute(self.env, "steps")))
            return log, None if unread else steps
        except Exception:  # an attribute of that name may mean something else
            return log, None

    async def close(self) -> None:
        try:
            await self._exits.aclose()
        except FatalError:
            raise
        except Exception as error:
            self.close_error = f"the environment did not close: {error_text(error)}"


def _read_answer(task: Task, returned: Any) -> Run:
    return read_run(returned, None if isinstance(task, dict) else task)


def _calls(steps: list[Step]) -> list[tuple[str, Any]]:
    return [(step.name, plain(step.args)) for step in steps]


def _joined(logs: list[Any]) -> list[LogEntry] | None:
    """Without duplicates, since two sources may hold the same log."""
    distinct = [log for at, log in enumerate(logs) if log is not None and log not in logs[:at]]
    return [entry for log in distinct for entry in log] if distinct else None


def _check_arguments(agent: Callable[..., Any], with_env: bool) -> None:
    try:
        inspect.signature(agent).bind(*[None] * (1 + with_env))
    except ValueError:
        return  # a built-in with no signature
    except TypeError as error:
        form = "agent(input, env), since there is an environment" if with_env else "agent(input)"
        raise InputError(f"The agent will be called as {form}, but cannot be: {error}.") from None
