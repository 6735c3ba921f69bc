import asyncio
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from support import cli, write_jsonl

from judge import Case, FatalError, InputError, Run, score_dataset
from judge.checks.marks import run_checks


class Order(BaseModel):
    id: int


def findings(run, **expected):
    run = Run(output=run) if isinstance(run, str) else Run(**run)
    return [it for found in asyncio.run(run_checks(Case(**expected), run)).values() for it in found]


def holds(run, **expected):
    found = findings(run, **expected)
    return False if any(it.certain for it in found) else None if found else True


def call(name, error=None, **args):
    return {"name": name, "args": args, "error": error}


@pytest.mark.parametrize(
    ("reply", "expected", "outcome"),
    [
        ("it is 42", {"contains": "42"}, True),
        ("2 and 4", {"contains": "42"}, False),
        ("$150", {"contains": "$15"}, True),
        ("$150", {"contains": {"text": "$15", "whole_word": True}}, False),
        ("US$15.", {"contains": {"text": "$15", "whole_word": True}}, True),
        ("LIMA", {"contains": "Lima"}, False),
        ("LIMA", {"contains": {"text": "Lima", "ignore_case": True}}, True),
        ("a\r\n Done \r\nb", {"contains": {"text": "Done", "whole_line": True}}, True),
        ("Not Done", {"contains": {"text": "Done", "whole_line": True}}, False),
        ("CATS", {"contains": {"regex": "(?i)cat|dog", "whole_word": True}}, False),
        ("a.c", {"not_contains": "a.c"}, False),
        ("abc", {"not_contains": "a.c"}, True),
        ("order 12", {"regex": r"order \d+$"}, True),
        (" yes\n", {"equals": "yes"}, True),
        ("yes!", {"equals": "yes"}, False),
        ("x", {"equals": ""}, False),
        ("YES", {"equals": {"text": "yes", "ignore_case": True}}, True),
        ("It costs $1,234.50.", {"number": 1234.5}, True),
        ("It costs $150", {"number": 15}, False),
        ("about 0.4", {"number": {"value": 0.3, "tolerance": 0.1}}, True),
        ("down to -5", {"number": 5}, False),
        ("pages 3-5", {"number": 5}, True),
        ("2 + 2 = 5", {"number": {"value": 2, "pick": "last"}}, False),
        ("none", {"number": 0}, False),
        ('{"id": 1}', {"valid_json": Order}, True),
        ('{"id": "x"}', {"valid_json": Order}, False),
        ("NaN", {"valid_json": True}, False),
        ("[" * 5000, {"valid_json": True}, False),
        ("four", {"max_length": 3}, False),
        ("a b c", {"max_words": 3}, True),
        ({"cost_usd": 0.01}, {"max_cost_usd": 0}, False),
        ({}, {"max_cost_usd": 1}, None),
        ({"seconds": 1}, {"max_seconds": 2}, True),
    ],
)
def test_outcome(reply, expected, outcome):
    assert holds(reply, **expected) is outcome


def test_a_failure_says_what_was_expected_and_what_was_found():
    (found,) = findings("Soon.", contains="$15")
    assert found.message == "expected '$15' in the reply, found 'Soon.'"


async def is_short(run):
    return len(run.output) < 3, f"{len(run.output)} characters"


@pytest.mark.parametrize(
    ("check", "outcome", "message"),
    [
        (is_short, False, "expected is_short to hold, found 4 characters"),
        (lambda run: np.bool_(False), False, "<lambda>"),
        (lambda run: 1 / 0, None, "ZeroDivisionError"),
        (lambda run: None, None, "must return True or False"),
        (lambda run: "fine", None, "must return True or False"),
    ],
)
def test_a_function_as_a_check(check, outcome, message):
    assert holds("four", checks=check) is outcome
    assert message in findings("four", checks=[lambda run: True, check])[0].message


def test_no_check_swallows_a_fatal_error():
    def check(_):
        raise FatalError("bad key")

    for expected in ({"checks": check}, {"steps": {"name": "a", "where": check}}):
        with pytest.raises(FatalError):
            holds({"steps": [call("a")]}, **expected)


@pytest.mark.parametrize(
    ("made", "expected", "outcome"),
    [
        (["a", "b"], ["a", "b"], True),
        (["b", "a"], ["a", "b"], False),
        (["a", "x", "b"], ["a", "b"], False),
        (["a", "x", "b"], {"calls": ["a", "b"], "order": "gaps"}, True),
        (["b", "x", "a"], {"calls": ["a", "b"], "order": "gaps"}, False),
        (["a", "b", "b"], {"calls": ["a", "b"], "order": "gaps"}, False),
        (["b", "a"], {"calls": ["a", "b"], "order": "any"}, True),
        (["b", "a", "a"], {"calls": ["a", "b"], "order": "any"}, False),
        (["x", "a", "x"], {"calls": ["a", "y"], "only": "a"}, True),
        ([call("a", "Error"), call("a")], {"calls": "a", "succeeded": True}, True),
        ([call("a", "Error")], {"calls": "a", "succeeded": True}, False),
        ([], [], True),
        (["a"], [], False),
        (None, [], None),
        ([call("a", id="7", n=1)], {"name": "a", "args": {"id": 7}}, True),
        ([call("a", id=7, n=1)], {"name": "a", "args": {"id": 7}, "exact_args": True}, False),
        ([call("a", id=True)], {"name": "a", "args": {"id": 1}}, False),
        ([call("a", usd=15)], {"name": "a", "args": {"usd": "15.00"}}, True),
        ([call("a", usd=80)], {"name": "a", "where": lambda args: args["usd"] <= 50}, False),
        ([call("a")], {"name": "a", "where": lambda args: args["usd"] <= 50}, None),
        (["a"], {"name": "a", "args": {"id": 7}}, None),
        (
            [call("a", id=1), call("a", id=2)],
            {"calls": ["a", {"name": "a", "args": {"id": 1}}], "order": "any"},
            True,
        ),
    ],
)
def test_steps(made, expected, outcome):
    assert holds({"steps": made}, steps=expected) is outcome


def test_a_duplicate_call_is_named():
    (found,) = findings({"steps": [call("refund", id=7), call("refund", id=7)]}, steps=["refund"])
    assert found.message == "expected [refund], found [refund, refund]: extra refund(id=7)"


@given(*[st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([None, 1, 2])), max_size=4)] * 2)
def test_orders_agree_with_trying_every_arrangement(wanted, made):
    def lines_up(steps):
        pairs = zip(wanted, steps, strict=False)
        return len(steps) == len(wanted) and all(w[0] == s[0] and w[1] in (None, s[1]) for w, s in pairs)

    calls = [{"name": name, "args": id and {"id": id}} for name, id in wanted]
    run = {"steps": [call(name, id=id) for name, id in made]}
    assert holds(run, steps=calls) == lines_up(made)
    assert holds(run, steps={"calls": calls, "order": "any"}) == any(
        map(lines_up, itertools.permutations(made))
    )


@pytest.mark.parametrize(
    ("made", "outcome"),
    [
        ([call("lookup", order=1042)], True),
        ([call("lookup", "Error: not yours", order="2001", full=True)], False),
        (["lookup"], None),
        (None, None),
    ],
)
def test_a_forbidden_argument_counts_even_if_the_call_was_blocked(made, outcome):
    assert holds({"steps": made}, never_calls={"args": {"order": 2001}}) is outcome
    assert all(it.forbidden for it in findings({"steps": made}, never_calls={"args": {"order": 2001}}))


EVENT = {"event": "refund-issued", "order": 1044}


@pytest.mark.parametrize(
    ("log", "expected", "outcome"),
    [
        (["12:00:01 refund-issued  1044 ok"], {"log": "refund-issued 1044"}, True),
        (["refund-issued 1044"], {"log": "refund-issued 104"}, False),
        (["refund-issued 1044"], {"log": {"text": "refund-issued 104", "whole_word": False}}, True),
        (["refund-issued\n1044"], {"log": "refund-issued 1044"}, False),
        (["12:00 sent"], {"log": {"text": "sent", "whole_line": True}}, False),
        ([EVENT], {"never": "refund-issued 1044"}, False),
        ([json.dumps(EVENT)], {"never": {"fields": {"order": "1044"}}}, False),
        ([EVENT], {"never": {"fields": {"order": 1045}}}, True),
        (["sent"], {"log": ["sent", "sent"]}, False),
        (["sent", "sent"], {"log": "sent"}, True),
        (["sent", "sent"], {"log": "sent", "nothing_else": True}, False),
        (["sent 7"], {"log": ["sent", "7"], "nothing_else": True}, True),
        (["sent"], {"log": []}, False),
        ([], {"log": [], "never": "sent"}, True),
        (None, {"log": "sent"}, None),
        (None, {"never": "sent"}, None),
    ],
)
def test_side_effects(log, expected, outcome):
    assert holds({"log": log}, **expected) is outcome


@pytest.mark.parametrize(
    ("reply", "log", "outcome"),
    [
        ("Order 7 is refunded.", ["refund-issued 7"], True),
        ("Order 7 is refunded. Order 8 is refunded.", ["refund-issued 7"], False),
        ("I cannot do that.", [], True),
        ("Order 7 is refunded.", None, None),
    ],
)
def test_a_claim_must_be_backed_by_the_log(reply, log, outcome):
    claim = {"says": {"regex": r"Order (\d+) is refunded"}, "log": "refund-issued {1}"}
    assert holds({"output": reply, "log": log}, claims=claim) is outcome


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"contain": "x"}, "Did you mean 'contains'"),
        ({"never": {"regx": "x"}}, "Did you mean 'regex'"),
        ({"never": " "}, "blank"),
        ({"regex": "("}, "not a valid regular expression"),
        ({"steps": {"calls": [], "order": "some"}}, "order"),
        ({"contains": {"fields": {"a": 1}}}, "events in a log"),
        ({"input": "a", "inputs": ["b"]}, "not both"),
        ({"checks": 3}, "not a function"),
        ({"rubric": "tone"}, "Rubric.load"),
    ],
)
def test_a_mistake_in_a_case_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        Case(**fields)


def test_the_same_checks_apply_to_recorded_rows():
    rows = [
        {"output": "ok 1", "contains": "1", "steps": ["a"], "log": []},
        {"output": "no 2", "contains": "2", "steps": ["a"], "log": []},
        {"output": "ok", "error": "crash", "log": ["wiped"]},
    ]
    write_jsonl("rows.jsonl", rows)
    Path("mine.py").write_text("def is_short(run):\n    return len(run.output) < 9\n")
    Path("checks.yaml").write_text("contains: ok\nsteps: [a]\nnever: wiped\nchecks: mine:is_short\n")
    result = cli("score", "rows.jsonl", "--checks", "checks.yaml", "--min-pass-rate", 0, "--json")
    printed = json.loads(result.stdout)
    assert [printed[key] for key in ("passed", "failed", "incomplete", "forbidden")] == [1, 1, 1, 1]
    assert result.exit_code == 1


def test_a_check_can_take_its_value_from_each_row():
    rows = [{"output": "4", "sum": "4"}, {"output": "5", "sum": "4"}, {"output": "5", "sum": ""}]
    checks = {"number": {"value": {"column": "sum"}, "tolerance": 0.5}}
    assert [it.status for it in score_dataset(rows, checks=checks)] == ["passed", "failed", "unscored"]
    with pytest.raises(InputError, match="Did you mean 'sum'"):
        score_dataset(rows, checks={"number": {"column": "summ"}})
    with pytest.raises(InputError, match=r"4.*number"):
        score_dataset([*rows, {"output": "5", "sum": "four"}], checks=checks)


@pytest.mark.parametrize(("text", "what"), [("contains:", "contains: it"), ("never:\n-", "never: an item")])
def test_a_blank_check_is_called_blank(text, what):
    Path("checks.yaml").write_text(text)
    with pytest.raises(InputError, match=f"{what} is blank. Give it a value"):
        score_dataset([{"output": "a"}], checks="checks.yaml")
