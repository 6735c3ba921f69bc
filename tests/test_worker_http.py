import json

import pytest
from fake_provider import completion, tool_call

from judge import FatalError, Price, Worker


def lookup(order: int) -> dict:
    """Finds an order."""
    return {"order": order, "total": 15}


def served(provider, via="auto", name="openai/fake", **options):
    base = provider.url if name.startswith("openai") else provider.root
    return Worker(name, "Be brief.", api_base=base, api_key="sk-hidden", via=via, **options)


@pytest.mark.parametrize(
    ("name", "via"), [("openai/fake", "auto"), ("openai/fake", "litellm"), ("anthropic/claude-x", "auto")]
)
def test_a_tool_loop_over_http_outlives_a_rate_limit(provider, name, via):
    provider.queue.extend([tool_call("lookup", {"order": 7}), "429", "It is $15."])
    run = served(provider, via, name, tools=[lookup], price=Price(1, 10))("Order 7?")
    assert (run.output, run.steps[0].result["total"]) == ("It is $15.", 15)
    assert run.cost_usd == pytest.approx(0.0006)
    sent = provider.requests[-1].body
    assert "total" in json.dumps(sent["messages"][-1]) and "Finds an order" in json.dumps(sent["tools"])


def test_equal_runs_are_never_cached(provider):
    provider.queue.extend(["One.", "Two."])
    worker = served(provider)
    first, second = worker("Hi"), worker("Hi")
    assert (first.output, second.output, first.cost_usd) == ("One.", "Two.", None)


@pytest.mark.parametrize(
    ("answer", "status", "output"),
    [
        ("refusal", "completed", "I cannot help with that."),
        ("filtered", "error", ""),
        (completion("It is", "length"), "cut_off", "It is"),
        ("too_long", "error", ""),
    ],
)
def test_a_reply_under_test_is_not_asked_for_again(provider, answer, status, output):
    provider.queue.append(answer)
    run = served(provider)("Hi")
    assert (run.status, run.output, provider.count) == (status, output, 1)


def test_a_bad_key_stops_the_job(provider):
    provider.queue.append("401")
    with pytest.raises(FatalError) as raised:
        served(provider)("Hi")
    assert "sk-hidden" not in str(raised.value)
