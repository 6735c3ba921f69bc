"""Runs async logic for callers that are not async."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import wraps
from threading import Thread
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_CALLER_BLOCKS = ContextVar("caller_blocks", default=False)
_CLEANING_UP: set[asyncio.Task[Any]] = set()


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Where a loop is already running, as in Jupyter, the work gets a thread and a loop of its own."""
    if not _in_a_loop():
        return _run(work)

    started: Future[asyncio.Task[Any]] = Future()

    async def announced() -> T:
        started.set_result(asyncio.current_task())  # type: ignore[arg-type]
        return await work

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(copy_context().run, _run, announced())
        try:
            return done.result()
        except KeyboardInterrupt:
            _cancel(started.result())
            raise


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The sync version of `aname`, called `name`."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        before = _CALLER_BLOCKS.set(True)
        try:
            return run_blocking(function(*args, **kwargs))
        finally:
            _CALLER_BLOCKS.reset(before)

    call.__name__ = function.__name__.removeprefix("a")
    call.__qualname__ = function.__qualname__.removesuffix(function.__name__) + call.__name__
    return call


async def next_stage() -> None:
    """Lets the other rows that are ready finish the same stage first.

    This is faster: the code of one stage fits in the CPU's caches, and that of all stages does not.
    """
    await asyncio.sleep(0)


async def within(seconds: float, work: Coroutine[Any, Any, T]) -> T | None:
    """None if the work takes longer. It is then cancelled, and cleans up without being waited for."""
    task = asyncio.create_task(_on_a_thread(work) if _CALLER_BLOCKS.get() else work)
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        if not task.done():
            task.cancel()
            _CLEANING_UP.add(task)  # the loop holds a task only weakly
            task.add_done_callback(_cleaned_up)
    return task.result() if task.done() else None


def _cleaned_up(task: asyncio.Task[Any]) -> None:
    _CLEANING_UP.discard(task)
    if not task.cancelled():
        task.exception()  # its caller has gone, so there is nobody to tell


async def _on_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """Runs the work on its own thread, so that the caller can time out even if the work blocks."""
    started: Future[asyncio.Task[Any]] = Future()
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()

    async def reported() -> None:
        started.set_result(asyncio.current_task())  # type: ignore[arg-type]
        try:
            done.set_result(await work)
        except BaseException as error:
            done.set_exception(error)

    Thread(target=copy_context().run, args=(_run, reported())).start()
    try:
        return await asyncio.wrap_future(done)
    except asyncio.CancelledError:
        started.add_done_callback(lambda task: _cancel(task.result()))
        raise


def _cancel(task: asyncio.Task[Any]) -> None:
    with suppress(RuntimeError):  # its loop may have just ended
        task.get_loop().call_soon_threadsafe(task.cancel)


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run(work: Coroutine[Any, Any, T]) -> T:
    # With a factory, the thread's current loop is left as the caller set it.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)
