import asyncio
import json
import threading
from datetime import date
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from judge import Case, FatalError, InputError, Price, ScriptedModel, Usage, Worker, evaluate
from judge.agents.describe import describe_agent
from judge.agents.session import STEPS
from judge.reader import UNFINISHED

USAGE = {"input_tokens": 100, "output_tokens": 20}


def lookup(order: int, detail: Literal["short", "full"] = "short") -> dict:
    """Finds an order.

    Args:
        order: The order's number.
    """
    if order == 0:
        raise LookupError("no such order")
    return {"order": order, "total": 15}


async def refund(order: int) -> str:
    return f"refunded {order}"


class Shop:
    def __init__(self):
        self.log = []

    def cancel(self, order: int) -> None:
        self.log.append(f"cancelled {order}")


class Decision(BaseModel):
    approve: bool
    note: str = ""


def calls(*wanted, **more):
    return ScriptedModel.reply(tool_calls=[{"name": name, "args": args} for name, args in wanted], **more)


def one_step(tool, args, env=None):
    run = Worker(ScriptedModel([calls((tool.__name__, args)), "Done."]), tools=[tool])("Go", env)
    assert run.completed
    return run.steps[0]


def parameters(tool):
    return describe_agent(Worker(ScriptedModel([]), tools=[tool]))[1][0]["function"]["parameters"]


def test_a_run_holds_each_call_its_result_and_the_whole_chat():
    replies = [
        calls(("lookup", {"order": 7}), ("refund", {"order": 7}), usage=USAGE),
        ScriptedModel.reply("Refunded.", usage=USAGE),
    ]
    model = ScriptedModel(replies, price=Price(1, 10))
    run = Worker(model, "Be brief.", tools=[lookup, refund], settings={"temperature": 0})("Refund 7")

    assert (run.output, run.completed) == ("Refunded.", True)
    assert [(step.name, step.args, step.result, step.error) for step in run.steps] == [
        ("lookup", {"order": 7}, {"order": 7, "total": 15}, None),
        ("refund", {"order": 7}, "refunded 7", None),
    ]
    assert (run.usage, run.cost_usd) == (Usage(input_tokens=200, output_tokens=40), pytest.approx(0.0006))
    roles = [message["role"] for message in run.messages]
    assert roles == ["system", "user", "assistant", "tool", "tool", "assistant"]
    assert model.calls[1].messages == run.messages[:-1]
    assert run.messages[4] == {"role": "tool", "tool_call_id": "call_1_2", "content": "refunded 7"}
    assert model.calls[0].settings == {"temperature": 0}


def test_a_schema_comes_from_the_types_and_the_docstring():
    instructions, [schema] = describe_agent(Worker(ScriptedModel([]), "Be brief.", tools=[lookup]))
    assert instructions == "Be brief."
    assert schema["function"] == {
        "name": "lookup",
        "description": "Finds an order.",
        "parameters": {
            "type": "object",
            "properties": {
                "order": {"type": "integer", "description": "The order's number."},
                "detail": {"type": "string", "enum": ["short", "full"], "default": "short"},
            },
            "required": ["order"],
            "additionalProperties": False,
        },
    }


def test_a_tool_gets_real_objects_and_the_step_shows_what_it_got():
    def book(day: "date", /, decision: Decision, schema: Annotated[int, Field(gt=0)] = 1, _x: int = 2):
        return [day.weekday(), decision.approve, schema, _x]

    step = one_step(book, {"day": "2024-01-02", "decision": {"approve": True}, "schema": "3"})
    assert step.result == [1, True, 3, 2]
    assert step.args == {"day": "2024-01-02", "decision": {"approve": True, "note": ""}, "schema": 3}


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("lookup", '{"order": 0}', "LookupError: no such order"),
        ("lookup", '{"order": "seven"}', "Invalid arguments: order: Input should be a valid integer"),
        ("lookup", "", "Invalid arguments: order: Missing"),
        ("lookup", '{"order": 1, "force": true}', "Invalid arguments: force: Unexpected"),
        ("lookup", '{"order": ', "Invalid arguments: Invalid JSON"),
        ("lookup", "[1]", "Invalid arguments"),
        ("lookup", "[" * 5000, "Invalid arguments"),
        ("look_up", "{}", "There is no tool called 'look_up'. Did you mean 'lookup'?"),
        ("", "{}", "There is no tool"),
    ],
    ids=lambda value: value[:20],
)
def test_a_call_that_fails_goes_back_to_the_model_and_into_the_step(name, arguments, error):
    call = {"function": {"name": name, "arguments": arguments}}
    model = ScriptedModel([ScriptedModel.reply(tool_calls=[call]), "Sorry."])
    run = Worker(model, tools=[lookup])("Go")
    assert run.completed
    assert run.steps[0].error.startswith(error)
    assert model.calls[1].messages[-1]["content"] == f"Error: {run.steps[0].error}"


def test_a_tool_that_runs_off_an_iterator_does_not_hang_the_run():
    def first():
        return next(iter(()))

    assert "StopIteration" in one_step(first, {}).error


def test_a_result_is_a_plain_copy():
    basket = []

    def add(item: str):
        basket.append(item)
        return basket

    def odd():
        return [b"\xff", Shop]

    model = ScriptedModel([calls(("add", {"item": "a"}), ("add", {"item": "b"}), ("odd", {})), "Done."])
    run = Worker(model, tools=[add, odd])("Go")
    assert [step.result for step in run.steps[:2]] == [["a"], ["a", "b"]]
    assert "xff" in json.loads(run.model_dump_json())["steps"][2]["result"]


def test_tools_reach_the_environment_and_the_model_does_not():
    def note(env: "NotImported", text: str):  # noqa: F821
        env.log.append(text)

    shop = Shop()
    one_step(note, {"text": "hello"}, shop)
    one_step(Shop.cancel, {"order": 3}, shop)
    one_step(shop.cancel, {"order": 4})
    assert "env: Unexpected" in one_step(note, {"text": "again", "env": "mine"}, shop).error
    assert shop.log == ["hello", "cancelled 3", "cancelled 4"]
    assert [list(parameters(tool)["properties"]) for tool in (note, Shop.cancel)] == [["text"], ["order"]]


def test_a_missing_environment_is_refused_before_any_call():
    model = ScriptedModel([])
    with pytest.raises(InputError, match="cancel needs an environment"):
        Worker(model, tools=[Shop.cancel])("Go")
    assert model.calls == []


def test_what_a_partial_fixed_is_not_the_models_to_change():
    tool = partial(lookup, order=7)
    model = ScriptedModel([calls(("lookup", {}), ("lookup", {"order": 8})), "Done."])
    own, other = Worker(model, tools=[tool])("Go").steps
    assert (own.result["order"], other.result, other.args) == (7, None, {"order": 8})
    assert list(parameters(tool)["properties"]) == ["detail"]


def test_a_chat_is_continued_and_its_old_calls_are_not_steps():
    picture = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}
    chat = [
        picture,
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "lookup", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "is_error": True}]},
    ]
    model = ScriptedModel(["Hello."])
    run = Worker(model, tools=[lookup])(chat)
    assert (run.output, run.steps, len(chat)) == ("Hello.", [], 3)
    first, second, third = model.calls[0].messages
    assert (first, second["tool_calls"][0]["id"]) == (picture, "a")
    assert third == {"role": "tool", "tool_call_id": "a", "content": ""}


def test_a_dict_is_sent_as_json():
    run = Worker(ScriptedModel(["Hello."]))({"order": 7})
    assert run.messages[0] == {"role": "user", "content": '{"order": 7}'}


def test_a_structured_reply_is_data():
    model = ScriptedModel([calls(("lookup", {"order": 1})), '```json\n{"approve": true}\n```'])
    run = Worker(model, tools=[lookup], response_schema=Decision)("Go")
    assert (run.data, json.loads(run.output)) == (Decision(approve=True), {"approve": True, "note": ""})
    assert model.calls[0].schema["required"] == ["approve", "note"]


@pytest.mark.parametrize(
    ("last", "options", "status", "error"),
    [
        ({"approve": "perhaps"}, {"response_schema": Decision}, "invalid_reply", "approve"),
        ('Sure! {"approve": true}', {"response_schema": Decision}, "invalid_reply", "not one JSON"),
        ("Never asked for.", {"max_turns": 1}, "out_of_turns", "max_turns=1"),
        (ConnectionError("gone"), {}, "error", "gone"),
    ],
)
def test_a_run_that_cannot_finish_keeps_its_steps(last, options, status, error):
    run = Worker(ScriptedModel([calls(("refund", {"order": 1})), last]), tools=[refund], **options)("Go")
    assert (run.completed, run.status, run.data) == (False, status, None)
    assert error in run.error
    assert [step.result for step in run.steps] == ["refunded 1"]


def test_no_call_is_made_that_could_pass_the_budget_and_each_run_has_its_own():
    model = ScriptedModel(lambda call: calls(("refund", {"order": 1}), usage=USAGE), price=Price(0, 1000))
    worker = Worker(model, tools=[refund], max_cost_usd=0.07, settings={"max_tokens": 20})
    for _ in range(2):
        run = worker("Go")
        assert (run.status, len(run.steps), run.cost_usd) == ("out_of_budget", 3, pytest.approx(0.06))
    assert len(model.calls) == 6


def test_a_reply_that_overspends_ends_the_run_before_its_tools():
    model = ScriptedModel([calls(("cancel", {"order": 1}), usage={"input_tokens": 10**6})], price=Price(1, 1))
    shop = Shop()
    run = Worker(model, tools=[Shop.cancel], max_cost_usd=0.5)("Go", shop)
    assert (run.status, run.steps[0].error, shop.log) == ("out_of_budget", UNFINISHED, [])


def watched(work):
    """The steps that a runner sees, and what the work raised."""

    async def watch():
        STEPS.set(steps := [])
        [outcome] = await asyncio.gather(work(), return_exceptions=True)
        return steps, outcome

    return asyncio.run(watch())


def test_a_fatal_error_passes_through_and_the_steps_survive():
    def doomed():
        raise FatalError("The disk is full.")

    for replies in ([calls(("refund", {"order": 1}))], [calls(("refund", {"order": 1}), ("doomed", {}))]):
        steps, raised = watched(partial(Worker(ScriptedModel(replies), tools=[refund, doomed]).arun, "Go"))
        assert isinstance(raised, FatalError)
        assert steps[0].result == "refunded 1"


def test_a_run_cancelled_in_a_stuck_tool_shows_every_call_that_was_asked_for():
    entered, release = threading.Event(), threading.Event()

    def stuck():
        entered.set()
        release.wait(60)

    model = ScriptedModel([calls(("refund", {"order": 1}), ("stuck", {}), ("refund", {"order": 2}))])

    async def cancel_midway():
        task = asyncio.create_task(Worker(model, tools=[refund, stuck]).arun("Go"))
        await asyncio.to_thread(entered.wait, 60)
        task.cancel()
        await task

    steps, raised = watched(cancel_midway)
    release.set()
    assert isinstance(raised, asyncio.CancelledError)
    assert [(step.args, step.error) for step in steps] == [
        ({"order": 1}, None),
        ({}, UNFINISHED),
        ({"order": 2}, UNFINISHED),
    ]


def test_runs_share_a_worker_and_their_sync_tools_overlap():
    together = threading.Barrier(12)

    def meet(name: str):
        together.wait(60)
        return name

    def answer(call):
        last = call.messages[-1]
        return calls(("meet", {"name": last["content"]})) if last["role"] == "user" else last["content"]

    worker, names = Worker(ScriptedModel(answer), tools=[meet]), list("abcdefghijkl")

    async def all_at_once():
        return await asyncio.gather(*map(worker.arun, names))

    assert [run.output for run in asyncio.run(all_at_once())] == names


def test_a_suite_sees_the_steps_and_the_log_of_a_worker_that_ran_out_of_time():
    async def answer(call):
        if call.messages[-1]["role"] == "tool":
            await asyncio.Event().wait()
        return calls(("cancel", {"order": 7}))

    worker = Worker(ScriptedModel(answer), tools=[Shop.cancel])
    case = Case(name="keep", input="Keep order 7", never=["cancelled 7"])
    [result] = evaluate(worker, [case], environment=Shop, timeout=2)
    assert (result.run.status, bool(result.forbidden)) == ("timeout", True)
    assert [(step.name, step.error) for step in result.run.steps] == [("cancel", None)]


def test_the_sync_call_works_inside_a_loop():
    async def notebook():
        return Worker(ScriptedModel(["Hi."])).run("Hello")

    assert asyncio.run(notebook()).output == "Hi."


def untyped_shop(shop: Shop): ...
def starred(*orders: int): ...
def unknown_type(order: "Missing"): ...  # noqa: F821


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "local"}, "only judges"),
        ({"instructions": [lookup]}, "must be text"),
        ({"tools": lookup}, "list of functions"),
        ({"tools": [lambda: 1]}, "cannot be a tool"),
        ({"tools": ["lookup"]}, "cannot be a tool"),
        ({"tools": [lookup, lookup]}, "Two tools"),
        ({"tools": [untyped_shop]}, "untyped_shop.*`env`"),
        ({"tools": [starred]}, "orders takes any number"),
        ({"tools": [unknown_type]}, "Missing"),
        ({"response_schema": dict}, "pydantic model"),
        ({"response_schema": {"type": "thing"}}, "not a valid JSON schema"),
        ({"response_schema": {"city": "string"}}, "describes nothing"),
        ({"response_schema": {"$ref": "other.json"}}, "not in it"),
        ({"max_turns": 0}, "max_turns"),
        ({"max_cost_usd": float("nan")}, "max_cost_usd"),
        ({"model": "openai/unheard-of", "max_cost_usd": 1}, "needs prices"),
    ],
)
def test_a_worker_that_cannot_work_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        Worker(**{"model": ScriptedModel([]), **options})


@pytest.mark.parametrize("input", [None, [], 5, ["Hello"]])
def test_an_input_that_is_no_chat_is_refused(input):
    with pytest.raises(InputError):
        Worker(ScriptedModel([]))(input)
