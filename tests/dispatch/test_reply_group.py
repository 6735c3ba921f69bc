"""Replies that come together share a commit, and none is lost or held up by that."""

import asyncio
import itertools
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from judge import ScriptedModel
from judge.dispatch import reply_group
from judge.dispatch.dispatcher import Dispatcher
from judge.models.base import Request
from judge.store.database import Store


def ask(dispatcher, model, text):
    return dispatcher.ask(model, Request([{"role": "user", "content": text}]), lambda reply: reply.text)


def calls_on_disk():
    with closing(sqlite3.connect("s.db")) as db:
        return db.execute("SELECT count(*) FROM calls").fetchone()[0]


@pytest.fixture(params=[0, float("inf")], ids=["busy", "waiting"])
def busy_or_not(request, monkeypatch):
    monkeypatch.setattr(reply_group, "BUSY_SHARE", request.param)


def test_rows_that_waited_for_a_slow_provider_join_no_group(monkeypatch):
    monkeypatch.setattr(reply_group.ReplyGroup, "join", lambda *_: pytest.fail("It joined a group."))

    async def reply(call):
        await asyncio.sleep(0.3)
        return "ok"

    answer = asyncio.run(ask(Dispatcher(Store("s.db")), ScriptedModel(reply), "slow"))

    assert (answer.value, calls_on_disk()) == ("ok", 1)


def test_replies_that_come_together_are_all_on_disk_before_the_first_is_used(busy_or_not):
    async def main():
        dispatcher, model = Dispatcher(Store("s.db")), ScriptedModel(lambda call: "ok")

        async def seen_after(text):
            await ask(dispatcher, model, text)
            return calls_on_disk()

        return await asyncio.gather(*(seen_after(str(number)) for number in range(8)))

    assert asyncio.run(main()) == [8] * 8


def test_a_call_that_hangs_holds_up_no_other(monkeypatch, busy_or_not):
    monkeypatch.setattr(reply_group, "LONGEST_WAIT_SECONDS", 3600)

    async def reply(call):
        if call.messages[-1]["content"] == "hangs":
            await asyncio.Event().wait()
        return "ok"

    async def main():
        dispatcher, model = Dispatcher(Store("s.db")), ScriptedModel(reply)
        hanging = asyncio.create_task(ask(dispatcher, model, "hangs"))
        answer = await asyncio.wait_for(ask(dispatcher, model, "quick"), 30)
        return answer.value, hanging.done(), calls_on_disk()

    assert asyncio.run(main()) == ("ok", False, 1)


def test_a_row_that_is_cancelled_while_it_waits_keeps_its_reply_and_frees_the_others(busy_or_not):
    async def main():
        tasks = []

        def reply(call):
            if call.messages[-1]["content"] == "second":
                tasks[0].cancel()
            return "ok"

        dispatcher, model = Dispatcher(Store("s.db")), ScriptedModel(reply)
        tasks += [asyncio.create_task(ask(dispatcher, model, text)) for text in ("first", "second")]
        answer = await asyncio.wait_for(tasks[1], 30)
        return tasks[0].cancelled(), answer.value, calls_on_disk()

    assert asyncio.run(main()) == (True, "ok", 2)


def test_a_steady_stream_of_replies_cannot_put_off_the_commit(monkeypatch):
    ticks = itertools.count(step=reply_group.LONGEST_WAIT_SECONDS / 20)
    monkeypatch.setattr(reply_group, "time", SimpleNamespace(monotonic=lambda: next(ticks)))

    async def main():
        group, joined = reply_group.ReplyGroup(), []
        while len(joined) < 1000 and not (joined and joined[0].done()):
            joined.append(asyncio.create_task(group.join(10_000)))
            await asyncio.sleep(0)
        return len(joined)

    assert reply_group.QUIET_TURNS < asyncio.run(main()) < 30
