"""A reader can tell what failed, and why, from the first thing that is shown."""

import json
from itertools import count
from pathlib import Path

import pytest
from support import cli

from judge import Case, Judge, ScriptedModel, compare, evaluate, score_dataset

STORE = ".judge/judge.db"


@pytest.fixture
def scored():
    model = ScriptedModel(lambda call: {"reason": "The fare is made up.", "score": 0.1})
    rows = [{"id": "6fc3896d", "input": "What does a dog cost?", "output": "Sure!\n\n- It is free"}]
    return score_dataset(rows, Judge("Is it right?", model), store=STORE)


def test_a_scenario_is_shown_by_a_run_that_failed():
    turn = count(1)
    case = Case(name="fare", input="Fare?", not_contains="reply 3")
    evaluate(lambda text: f"reply {next(turn)}", [case], repeats=4, concurrency=1, store=STORE)

    def replies(*flags):
        shown = cli("show", "last", "fare", *flags).stdout
        return [line.split()[-1] for line in shown.splitlines() if line.startswith("output")]

    assert replies() == ["3"]
    assert replies("--only", "passed") == ["1", "2", "4"]
    assert replies("--only", "unscored") == []
    assert "Showing 1 of 4 runs (1 failed, 3 passed)" in cli("show", "last", "fare").stdout
    assert len(json.loads(cli("show", "last", "fare", "--json").stdout)["results"]) == 4


@pytest.mark.parametrize("flag", ["--markdown", "--junit"])
def test_files_for_ci_give_the_question_the_answer_and_the_reason(scored, flag):
    cli("show", "last", flag, "for-ci")
    text = Path("for-ci").read_text()
    assert all(it in text for it in ("What does a dog cost?", "It is free", "The fare is made up."))


def test_the_lowest_rows_give_the_question_and_a_readable_answer(scored):
    text = str(scored)
    assert "What does a dog cost?" in text
    assert "Sure! - It is free" in text
    assert "Label these rows" in text


def test_a_proven_drop_whose_interval_holds_zero_says_where_it_was_proven():
    cases = [Case(name=name, input=name, contains="ok") for name in "ab"]
    old = evaluate(lambda text: "ok", cases, repeats=10)
    new = evaluate(lambda text: "ok" if text == "a" else "no", cases, repeats=10)
    text = " ".join(str(compare(old, new)).split())
    assert "(-100.0% to +100.0%) regressed, p < 0.001, on" in text and "these cases" in text
    assert "failed: 0/10 passed" in text


def test_an_unknown_cost_is_not_said_to_be_free(provider):
    provider.decide = lambda body: '{"reason": "Fine.", "score": 1}'
    report = score_dataset([{"output": "a"}], Judge("Is it right?", "openai/fake", api_base=provider.url))
    assert report.summary.cost_usd is None
    report.to_html("page.html")
    assert "new spend" not in Path("page.html").read_text()
