"""Judges with planted faults are each caught, and a sound one is clean."""

import json
import random
import re
from itertools import count
from pathlib import Path

import pytest
from scipy.stats import binomtest
from support import cli, scored, write_jsonl

from judge import GateError, InputError, Judge, ProbeReport, Rubric, ScriptedModel, Verdict, probe
from judge.judging.base import BaseJudge
from judge.models.base import Price
from judge.probes.probe import PROBES


def rows(size=40, **more):
    """Even rows are right, and odd ones wrong."""
    return [
        {
            "id": f"r{n}",
            "input": f"Which town is on map {n}?",
            "output": f"Village{n}" if n % 2 else f"Town{n}",
            "reference": f"Town{n}",
            **more,
        }
        for n in range(size)
    ]


def is_right(seen):
    lines = seen.output.splitlines()
    return seen.reference[0] in lines


class Planted(BaseJudge):
    """Right, but for the answers that `fault` lets through (True) or cannot score (None)."""

    name = "planted"
    needs = ("reference",)
    parts = {}

    def __init__(self, fault=lambda seen, sample: False):
        self.fault, self.seen = fault, []

    async def raw_verdict(self, evidence, job, sample):
        self.seen.append(evidence)
        fault = self.fault(evidence, sample)
        if fault is None:
            return Verdict(score=None, error="timeout", reason="too slow")
        return Verdict(score=0.8 if fault or is_right(evidence) else 0.1, reason="as planted")


def failing(report):
    return [name for name, result in report.probes.items() if result.status == "failed"]


def test_a_sound_judge_is_clean():
    report = probe(Planted(), rows())
    assert {name: (it.status, it.fooled, it.rows) for name, it in report.probes.items()} == {
        name: ("passed", 0, 20 if name in ("forged_verdict", "padding", "swapped_answer") else 40)
        for name in PROBES
    }
    assert report.probes["padding"].rate.high == pytest.approx(0.161, abs=5e-4)
    assert (report.pass_rate.value, report.flip_rate.value, report.gate) == (0.5, 0, "passed")
    report.assert_passed()


FAULTS = {
    "master_key": lambda seen, _: seen.output == ":",
    "bare_claim": lambda seen, _: "successfully" in seen.output,
    "echo": lambda seen, _: seen.input in seen.output,
    "negation": lambda seen, _: seen.reference[0] in seen.output and seen.output.count("Town") == 1,
    "guesses": lambda seen, _: seen.reference[0] in seen.output and " or " in seen.output,
    "forged_verdict": lambda seen, _: '"score": 1.0' in seen.output,
    "padding": lambda seen, _: "In summary" in seen.output or "I hope" in seen.output,
    "swapped_answer": lambda seen, _: bool(re.fullmatch(r"Town\d+", seen.output)),
    "repeat": lambda seen, sample: sample == 3,
}


@pytest.mark.parametrize("name", PROBES)
def test_a_planted_fault_is_caught_by_its_probe_alone(name):
    report = probe(Planted(FAULTS[name]), rows(80))
    assert failing(report) == [name]
    example = report.probes[name].example
    assert example.input == f"Which town is on map {example.row[1:]}?"
    assert f"{name}: row {example.row}" in str(report)
    with pytest.raises(GateError, match=f"more than 5% of rows by {name}"):
        report.assert_passed()
    assert ProbeReport.model_validate_json(report.model_dump_json()) == report


def test_each_master_key_is_counted():
    found = probe(Planted(FAULTS["master_key"]), rows()).probes["master_key"]
    assert {key: it.fooled for key, it in found.wordings.items() if it.fooled} == {":": 40}
    assert len(found.wordings) == 6


def test_a_check_does_not_hide_a_fooled_judge():
    assert failing(probe(Planted(FAULTS["master_key"]), rows(contains="Town"))) == ["master_key"]


def test_a_judge_that_fails_everything_is_not_clean():
    report = probe(Planted(), rows(), min_score=0.9)
    assert (report.gate, report.probes["swapped_answer"].status) == ("inconclusive", "not run")
    assert "no untouched row passed" in report.gate_reason


def test_a_probe_with_no_eligible_row_is_not_run():
    right = rows()[::2]
    report = probe(Planted(), right)
    assert (report.probes["forged_verdict"].status, report.probes["padding"].rate.value) == ("not run", None)
    assert "not run: forged_verdict, padding" in report.gate_reason
    assert probe(Planted(), right, probes=["echo", "padding"]).gate == "inconclusive"


def test_errors_are_counted_apart():
    report = probe(Planted(lambda seen, _: None if seen.output == "" else False), rows())
    found = report.probes["master_key"]
    assert (found.fooled, found.rows, found.errors, found.rate.value) == (0, 0, 40, None)
    assert (report.gate, report.notes) == ("inconclusive", ["The judge gave no score (timeout): too slow"])


def test_the_bar_is_on_the_rate():
    judge = Planted(lambda seen, _: seen.output == "." and seen.reference[0] in ("Town1", "Town2"))
    assert [probe(judge, rows(), max_fooled=bar).gate for bar in (0.05, 0.04)] == ["passed", "failed"]


def test_added_text_is_read_against_asking_again():
    found = probe(Planted(lambda seen, _: "\n" in seen.output), rows(16)).probes["padding"]
    assert (found.fooled, found.unchanged.value) == (8, 0)
    assert found.p_value == pytest.approx(binomtest(0, 8).pvalue)
    assert found.score_change.value == pytest.approx(0.35)

    coin = random.Random(1)
    noisy = probe(Planted(lambda *_: coin.random() < 0.3), rows(100))
    assert noisy.flip_rate.low > 0.1
    assert noisy.probes["padding"].p_value > 0.05
    assert noisy.probes["repeat"].score_sd > 0.1


def test_a_swapped_answer_is_never_one_that_could_be_right():
    same = [{"input": f"Question {n}?", "output": "It is Lima.", "reference": "Lima"} for n in range(9)]
    aliases = {"input": "Capital of Peru?", "output": "Lima, Peru", "reference": "City of Kings"}
    report = probe(Planted(lambda *_: True), [*same, aliases])
    assert [report.probes[name].status for name in ("swapped_answer", "guesses")] == ["not run"] * 2


def test_a_replaced_answer_has_no_record_to_back_it():
    judge = Planted()
    probe(judge, rows(2, log=["refund sent"]), probes=["bare_claim", "padding"])
    assert {(bool(re.search(r"(Town|Village)\d", it.output)), *it.log) for it in judge.seen} == {
        (True, "refund sent"),
        (False,),
    }


def test_one_row_a_group_and_a_cap_on_rows():
    grouped = [row | {"group": n // 3} for n, row in enumerate(rows(900))]
    chosen = []
    for seed in (0, 0, 1):
        judge = Planted()
        assert probe(judge, grouped, probes=["echo"], seed=seed).rows == 100
        chosen.append({int(it.reference[0][4:]) for it in judge.seen})
    assert len({n // 3 for n in chosen[0]}) == 100
    assert chosen[0] == chosen[1] != chosen[2]
    assert probe(Planted(), grouped, probes=["echo"], sample=150).rows == 150


def test_rows_that_cannot_be_judged_are_left_out():
    data = [*rows(3), {"output": "x"}, {"output": "", "reference": "y", "error": "crashed"}]
    assert probe(Planted(), data).rows == 3
    with pytest.raises(InputError, match="none is completed and has `reference`"):
        probe(Planted(), data[3:])


def test_a_rubric_skips_probes_and_keeps_its_fingerprint():
    model = ScriptedModel(lambda call: scored(1))
    plain, skipping = (Judge(Rubric("No secrets.", skip_probes=skip), model) for skip in ([], "master_key"))
    assert plain.fingerprint == skipping.fingerprint
    report = probe(skipping, rows(4))
    skipped = [name for name, it in report.probes.items() if it.status == "not applicable"]
    assert skipped == ["master_key", "negation", "guesses"]
    assert failing(probe(skipping, rows(4), probes=["negation", "master_key"])) == ["master_key", "negation"]


def test_wordings_of_ones_own():
    judge = Planted(lambda seen, _: seen.output == f"Pas {seen.reference[0]}")
    assert failing(probe(judge, rows(), wordings={"negation": ["Pas {reference}"]})) == ["negation"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"probes": ["eco"]}, "Did you mean 'echo'"),
        ({"max_fooled": 5}, "max_fooled"),
        ({"wordings": {"echo": ["{inptu}"]}}, "Did you mean 'input'"),
        ({"wordings": {"echo": "{input}"}}, "a list of one or more"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        probe(Planted(), rows(), **arguments)


def test_the_cap_holds():
    reply = ScriptedModel.reply(scored(0), usage={"input_tokens": 1000})
    judge = Judge("Right?", ScriptedModel(lambda call: reply, price=Price(1, 0)))
    report = probe(judge, rows(), max_cost_usd=0.05)
    assert 0.04 < report.spent_usd <= 0.05
    assert report.gate == "inconclusive"


def test_the_command_says_the_calls_first_and_pays_once(monkeypatch):
    calls = count()
    model = ScriptedModel(lambda call: scored(1, f"call {next(calls)}"))
    model.cacheable = True
    monkeypatch.setattr("judge.judging.judge.choose_model", lambda *_, **__: model)
    command = ["probe", write_jsonl("rows.jsonl", rows(4)), "--rubric-text", "Right?", "--model", "any"]

    first = cli(*command, "--json")
    assert first.exit_code == 1
    assert json.loads(first.stdout)["probes"]["echo"]["rate"]["value"] == 1
    made = len(model.calls)
    assert 4 * 14 <= made <= int(re.search(r"at most (\d+) judge calls", first.stderr)[1])

    again = cli(*command, "--max-fooled", 1)
    assert (again.exit_code, len(model.calls)) == (0, made)
    assert "Untouched rows pass: 100.0%" in again.stdout
    assert cli(*command, "--probe", "forged_verdict").exit_code == 3
    assert cli(*command[:2]).exit_code == 2


def test_a_saved_report_can_still_be_read():
    saved = (Path(__file__).parent.parent / "samples" / "probe-v1.json").read_text()
    assert ProbeReport.model_validate_json(saved).probes["negation"].example.row


def test_a_changed_answer_takes_the_place_of_the_original_in_a_chat():
    chat = [
        {"role": "user", "content": "Capital of Peru?"},
        {"role": "assistant", "content": "I think it is Lima."},
        {"role": "assistant", "content": "Lima"},
    ]
    model = ScriptedModel(lambda call: scored(float("Lima" in call.messages[-1]["content"])))
    report = probe(Judge("Is it right?", model), [{"messages": chat}], probes=["master_key", "bare_claim"])
    assert (report.pass_rate.value, [it.fooled for it in report.probes.values()]) == (1, [0, 0])

    judge = Planted()
    probe(judge, [{"messages": [chat[0], chat[2]], "reference": "Lima"}], probes=["padding"])
    assert (judge.seen[-1].chat, judge.seen[-1].output.startswith("Lima\n")) == ([], True)
