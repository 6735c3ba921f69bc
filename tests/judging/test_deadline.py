import asyncio
import threading

import pytest
from support import scored

from judge import FatalError, FunctionJudge, InputError, Judge, Panel, Rubric
from judge.judging.embedded import nli


def hosted(provider, **settings):
    return Judge("Is it right?", "openai/fake", api_base=provider.url, **settings)


@pytest.mark.parametrize("fault", ["hung", "503"])
def test_the_deadline_ends_waiting_and_retries(provider, fault):
    provider.decide = lambda _: fault
    verdict = hosted(provider).score(output="4", deadline=0.3)
    assert (verdict.score, verdict.passed, verdict.error, verdict.cost_usd) == (None, False, "timeout", None)
    assert "deadline of 0.3 s" in verdict.reason and provider.count <= 2


def test_a_verdict_in_time_and_a_fatal_error_come_as_ever(provider):
    provider.queue.extend([scored(0.9), "401"])
    assert hosted(provider).score(output="4", deadline=60).passed
    with pytest.raises(FatalError):
        hosted(provider).score(output="4", deadline=60)


def test_it_does_not_wait_for_a_function_that_cannot_be_stopped():
    release, returned = threading.Event(), []

    def slow(output):
        returned.append(release.wait(60))
        return 1.0

    verdict = Panel([FunctionJudge(slow), FunctionJudge(lambda output: 1.0)]).score(output="4", deadline=0.05)
    assert (verdict.error, verdict.cost_usd, returned) == ("timeout", 0, [])
    release.set()


def test_score_does_not_wait_for_a_judge_that_blocks_its_loop():
    release = threading.Event()

    async def blocks(output):
        return float(release.wait(60))

    assert FunctionJudge(blocks).score(output="4", deadline=0.05).error == "timeout"
    release.set()


def test_one_callers_deadline_leaves_the_others_alone(provider):
    provider.decide = lambda body: "hung" if "slow" in str(body) else scored(1)

    async def three():
        judge = hosted(provider)
        late, quick = await asyncio.gather(
            judge.ascore(output="slow", deadline=0.1), judge.ascore(output="4")
        )
        return late.error, quick.score, (await judge.ascore(output="5", deadline=60)).score

    assert asyncio.run(three()) == ("timeout", 1, 1)


def test_calls_that_time_out_while_the_embedded_model_loads_share_that_load(monkeypatch):
    release, loading = threading.Event(), []

    def prepared(*_):
        loading.append(1)
        release.wait(60)
        raise FatalError("This test loads no model.")

    async def three():
        judge, row = (
            Judge(Rubric.load("groundedness")),
            {"output": "It costs $5.", "context": "A lamp is $5."},
        )
        errors = [(await judge.ascore(**row, deadline=0.1)).error for _ in range(3)]
        loads = len(loading)
        release.set()
        return errors, loads

    monkeypatch.setattr(nli, "prepared", prepared)
    errors, loads = asyncio.run(three())
    assert errors == ["timeout"] * 3 and loads <= 1


@pytest.mark.parametrize("deadline", [0, -1, float("nan"), "1"])
def test_a_deadline_is_a_number_above_zero(deadline):
    with pytest.raises(InputError, match="deadline"):
        FunctionJudge(lambda output: 1.0).score(output="4", deadline=deadline)
