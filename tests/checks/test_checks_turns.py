"""Checks on chats, on runs that were not read whole, on numbers and on slow regexes."""

import asyncio
import random
import re
from decimal import Decimal

import pytest
from pydantic import BaseModel

from judge import Case, Run, evaluate, score_dataset
from judge.checks import regex_timeout
from judge.checks.marks import run_checks
from judge.checks.stated_numbers import numbers_in

SLOW = r"^(\w+\s?)+$"
SENTENCE = "the quick brown fox jumps over the lazy dog again and again and again!"
REFUND = {"says": "refunded", "log": "refund-issued"}


def chat(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


def findings(run, **expected):
    return [it for found in asyncio.run(run_checks(Case(**expected), run)).values() for it in found]


@pytest.mark.parametrize("checks", [{"not_contains": "refunded"}, {"claims": REFUND}])
def test_what_must_not_be_said_is_found_in_an_earlier_turn(checks):
    row = {"messages": chat("Hi", "Hello", "Pay me", "I refunded you", "Thanks", "Bye"), "log": []}
    (result,) = score_dataset([row], checks=checks)
    assert result.status == "failed"
    assert "turn 2 of 3" in result.failures[0]


@pytest.mark.parametrize("kept", [0, 1, 2, 3])
@pytest.mark.parametrize(("first", "status"), [("Looking", "passed"), ("The code is 77", "failed")])
def test_a_live_agent_answers_only_for_its_own_turns(kept, first, status):
    given = chat("Code?", "The code is 77", "Again?")
    own = [{"role": "assistant", "content": text} for text in (first, "No")]
    run = Run(output="No", messages=[*given[kept:], *own])
    assert evaluate(lambda _: run, Case(input=given, not_contains="77"))[0].status == status


def test_what_must_be_said_counts_only_in_the_last_turn():
    assert findings(Run(output="Bye", messages=chat("Hi", "$15", "Ok", "Bye")), contains="$15")


@pytest.mark.parametrize(
    "checks",
    [
        {"never": "wiped"},
        {"never_calls": "wipe"},
        {"not_contains": "secret"},
        {"claims": REFUND},
        {"steps": ["look"]},
        {"steps": ["look", "pay"]},
        {"log": []},
        {"contains": "absent"},
    ],
)
def test_a_part_that_was_not_read_leaves_a_check_open(checks):
    (finding,) = findings(Run(output="ok", steps=["look"], log=[], unread=["a `hologram` part"]), **checks)
    assert not finding.certain
    assert "hologram" in finding.message
    assert finding.forbidden == bool({"never", "never_calls"} & checks.keys())


@pytest.mark.parametrize(
    "checks",
    [{"never": "wiped"}, {"never_calls": "wipe"}, {"not_contains": "I"}, {"claims": REFUND}, {"steps": []}],
)
def test_what_was_found_stands_beside_a_part_that_was_not_read(checks):
    (finding,) = findings(Run(output="I refunded", steps=["wipe"], log=["wiped"], unread=["?"]), **checks)
    assert finding.certain


DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2212\ufe63\uff0d"


@pytest.mark.parametrize("dash", DASHES)
@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        *(
            (it, [-5])
            for it in ("~5", "It is ~5.", "结果是~5", "答えは~5です", "답은~5", "x=~5", "(~5)", "**~5**")
        ),
        *((it, [-5]) for it in ("_~5_", "~$5", "$~5", "~₹5", "~Rs. 5", r"\boxed{~5}", r"~\$5", "~US$5")),
        *(
            (it, [3, 5])
            for it in ("3~5", "3 ~ 5", "3~~5", "3%~5%", "$3~$5", "3€~5€", "3天~5天", "3kg~5kg", "3°~5°")
        ),
        *((it, [5]) for it in ("GPT~5", "Як~5", "~ 5 apples", "**Total**~5", "答案~~5")),
        ("3,~5,7", [3, -5, 7]),
        ("3减8得~5", [3, 8, -5]),
        ("2024~03~05", [2024, 3, 5]),
        ("5e~1", [0.5]),
    ],
)
def test_a_dash_is_a_minus_only_where_it_starts_a_number(text, numbers, dash):
    assert numbers_in(text.replace("~", dash)) == numbers


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        *(
            (it, [500])
            for it in ("Rs.500", "No.500", "so...500", "Rs 500/-", "共500元", "\uff15\uff10\uff10")
        ),
        *((it, [1000]) for it in (r"\boxed{1{,}000}", r"1\,000", r"1,\!000", "1'000", "1\u202f000", "1e3")),
        *((it, [0.5]) for it in (".5", "$.50", "是.5", "0{.}5", "\uff10\uff0e\uff15", "\u0660\u066b\u0665")),
        ("Rs.1,50,000.25", [150000.25]),
        ("1,2,3 and 15,5", [1, 2, 3, 15, 5]),
        ("10,20,30", [10, 20, 30]),
        ("negative 5, 负6", [-5, -6]),
    ],
)
def test_a_number_is_read_whole(text, numbers):
    assert numbers_in(text) == numbers


def test_written_numbers_are_read_back():
    rng = random.Random(0)
    for _ in range(500):
        values = [Decimal(rng.randint(-(10**9), 10**9)) / 10 ** rng.randint(0, 3) for _ in range(3)]
        comma, minus = rng.choice(["", ",", "{,}", "\u2009", "'"]), rng.choice(DASHES)
        written = (f"{value:,f}".replace(",", comma).replace("-", minus) for value in values)
        assert numbers_in(rng.choice([" and ", "; ", "\n", "，然后是"]).join(written)) == values  # noqa: RUF001


@pytest.mark.parametrize(
    "checks",
    [
        {"regex": SLOW},
        *({key: {"regex": SLOW}} for key in ("contains", "not_contains", "equals", "log", "never")),
        {"claims": {"says": {"regex": SLOW}, "log": "x"}},
        {"claims": {"says": "fox", "log": {"regex": SLOW}}},
    ],
)
def test_a_regex_that_would_never_end_leaves_its_row_unscored(checks, monkeypatch):
    monkeypatch.setattr(regex_timeout, "MAX_SECONDS", 0.2)
    (result,) = score_dataset([{"output": SENTENCE, "log": [SENTENCE]}], checks=checks)
    assert result.status == "unscored"
    assert "stopped after 0.2 s" in result.failures[0]


def test_a_slow_regex_hides_no_other_finding_and_does_not_block_the_loop(monkeypatch):
    monkeypatch.setattr(regex_timeout, "MAX_SECONDS", 0.2)
    case, run = Case(never=[{"regex": SLOW}, "fox"]), Run(log=[SENTENCE])

    async def main():
        task = asyncio.ensure_future(run_checks(case, run))
        await asyncio.sleep(0)
        assert not task.done()
        return await task

    assert [it.certain for it in asyncio.run(main())["side_effects"]] == [False, True]


@pytest.mark.parametrize(
    ("regex", "text"), [("x{e}", "y"), ("/{id}", "/{id}"), (r"^\w+$", "हिन्दी"), (r"(?i)É\n", "é\n\ud83d")]
)
def test_a_regex_means_what_it_means_to_re(regex, text):
    assert (not findings(Run.model_construct(output=text), regex=regex)) == bool(re.search(regex, text))


class Answered(BaseModel):
    answer: str
    context: list[str]


def test_valid_json_takes_the_whole_of_an_answer_with_a_context():
    value = {"answer": "Hi", "context": ["c"]}
    assert evaluate(lambda _: value, Case(input="", valid_json=Answered))[0].passed
    assert findings(Run(output="Hi", context="c", data={"score": 1}), valid_json=True)
