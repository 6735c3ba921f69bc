import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, echo_judge

from judge import Judge, Panel, Report, Rubric, score_dataset
from judge.common.unique_names import made_unique


@pytest.mark.parametrize(("output", "passed"), [("0.9", True), ("0.2", False), ("7", False)])
def test_passed_is_true_only_for_an_answer_that_met_the_bar(output, passed):
    verdict = echo_judge().score(output=output)
    assert verdict.passed is passed
    with pytest.warns(UserWarning, match="verdict.passed"):
        assert bool(verdict)


def test_passed_follows_the_bar_that_the_row_was_held_to():
    assert not echo_judge(min_score=0.95).score(output="0.9").passed
    rows = [{"output": "0.9"}, {"output": "0.6"}, {"output": "0.4"}]
    assert [it.verdict.passed for it in score_dataset(rows, echo_judge(), min_score=0.5)] == [
        True,
        True,
        False,
    ]
    verdict = Panel([echo_judge(), echo_judge(min_score=0.95)]).score(output="0.9")
    assert [member.passed for member in verdict.members] == [True, False]


def test_passed_is_known_for_a_store_that_did_not_record_it():
    with closing(sqlite3.connect("old.db")) as database:
        database.executescript((Path(__file__).parent.parent / "samples/store-v1.sql").read_text())
    assert [it.verdict.passed for it in Report.load("rows", "old.db")[:2]] == [True, False]


def test_judges_with_like_names_each_keep_their_verdict():
    judges = [echo_judge(name="a"), echo_judge(name="a", min_score=0.95), echo_judge(name="a-2")]
    (result,) = score_dataset([{"output": "0.9"}], judges)
    assert {name: it.passed for name, it in result.verdicts.items()} == {"a": True, "a-3": False, "a-2": True}


@given(st.lists(st.sampled_from(["a", "a-2", "a-3", "a-2-2", "b"])))
def test_names_are_made_unique_and_each_given_one_is_kept(names):
    unique = made_unique(names, "{name}-{number}")
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names)


def test_the_embedded_judge_keeps_its_calibration_or_says_why_not():
    rubric = Rubric.load("correctness")
    with_settings = Judge(rubric, settings={"temperature": 0})
    assert with_settings.calibration == Judge(rubric).calibration is not None
    assert "ignores temperature" in with_settings.notes[0]
    instructed = Judge(rubric, instructions="Be strict.")
    assert instructed.calibration is None
    assert "is not applied" in instructed.notes[0]


@pytest.mark.parametrize("shared", ["", "rubric: groundedness\n"])
def test_flags_reach_the_rubric_of_a_scenario(shared):
    Path("down.py").write_text("def agent(input):\n    raise OSError\n")
    Path("suite.yaml").write_text(
        f"agent: down:agent\n{shared}scenarios: [{{input: Hi, reference: Hello, rubric: correctness}}]"
    )

    def bar(*flags):
        summary = json.loads(cli("run", "suite.yaml", "--json", *flags).stdout)
        return summary["judges"]["correctness"]["min_score_from"]

    assert bar() == "calibration"
    assert bar("--calibration", "none") == "default"
    assert bar("--min-score", "correctness=0.9") == "judge"


def test_a_judge_with_no_calibration_gives_none_to_another_rubric():
    bare = Judge(Rubric.load("groundedness"), calibration=None)
    assert bare.with_rubric(Rubric.load("correctness")).calibration is None
