"""What a comparison finds beyond the statuses: judges, scores, checks, forbidden actions and other rows."""

import json
from itertools import count
from pathlib import Path
from random import Random

import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep
from support import cli

from judge import Case, Comparison, Run, compare, evaluate, score_dataset
from judge.judging.function import FunctionJudge
from judge.reports.measures import Observed, compare_measures
from judge.stats.measures import Sides, each_measure, newcombe


def judges(*names):
    """Each reads its own score from the answer, which is JSON."""

    def reading(name):
        return FunctionJudge(lambda output: json.loads(output)[name], name=name)

    return list(map(reading, names))


def scored(scores, **columns):
    """`columns` are functions of the row's position."""
    rows = [
        {"output": json.dumps(row), **{name: make(at) for name, make in columns.items()}}
        for at, row in enumerate(scores)
    ]
    return score_dataset(rows, judges(*scores[0]))


def sample(passes, rows, prefix, **columns):
    return scored(
        [{"a": int(at < passes)} for at in range(rows)], input=lambda at: f"{prefix}{at}", **columns
    )


def findings(comparison):
    return {
        (it.kind, it.name): it.finding for it in comparison.measures if it.finding != "not distinguishable"
    }


def test_a_judge_that_falls_on_rows_that_already_failed_shows_everywhere():
    scored([{"facts": 0, "tone": 1}] * 40).save("old.json")
    scored([{"facts": 0, "tone": at % 2} for at in range(40)]).save("new.json")
    done = cli(
        "compare", "old.json", "new.json", "--markdown", "c.md", "--html", "c.html", "--junit", "c.xml"
    )
    assert done.exit_code == 1
    for text in (done.stdout, *(Path(f"c.{it}").read_text("utf-8") for it in ("md", "html", "xml"))):
        assert "pass rate of the judge tone fell from 100% to 50%" in " ".join(text.split())
    found = Comparison.model_validate_json(cli("compare", "old.json", "new.json", "--json").stdout)
    assert findings(found) == {("judge", "tone"): "regressed", ("score", "tone"): "regressed"}
    assert found.regressions == []


@pytest.mark.parametrize(("score", "gate"), [(0.72, "failed"), (0.96, "passed"), (1, "passed")])
def test_a_mean_score_that_falls_above_the_bar(score, gate):
    found = compare(scored([{"a": 0.98}] * 30), scored([{"a": score}] * 30))
    assert (found.gate, len(found.still_passing)) == (gate, 30)
    assert ("fell from 0.98 to 0.72" if gate == "failed" else "a change of under 0.05") in str(found)


def test_a_large_fall_on_too_few_rows_is_said():
    found = compare(scored([{"a": 0.98}] * 3), scored([{"a": 0.72}] * 3))
    assert "fell from 0.98 to 0.72, but it takes more runs to tell" in found.gate_reason


def suite(scores, repeats):
    cases = [Case(name=f"s{at}", input=str(at)) for at in range(len(scores))]
    return evaluate(lambda at: json.dumps({"a": scores[int(at)]}), cases, judges("a"), repeats=repeats)


def test_a_score_that_falls_in_one_scenario_is_found_from_its_repeats():
    found = compare(suite([0.98] * 12, 6), suite([0.72, *[0.98] * 11], 6))
    assert found.gate == "failed"
    assert "mean raw score of a in s0 fell from 0.98 to 0.72" in found.gate_reason


def test_a_few_scenarios_with_a_few_repeats_are_evidence_together():
    found = compare(suite([0.98] * 3, 2), suite([0.72] * 3, 2))
    assert found.gate == "failed"
    # Of the 6 ways to deal each scenario's runs, one gives this fall and one its opposite. Holm doubles it.
    assert found.measures[1].p_value == pytest.approx(2 * 2 / 6**3, abs=0.006)


@pytest.mark.parametrize("own", [False, True])
def test_a_check_that_breaks_where_another_of_its_mark_already_failed(own):
    def report(agent):
        cases = [
            Case(name=f"q{at}", input=f"q{at}", contains=f"q{at}" if own else "q", max_words=1)
            for at in range(12)
        ]
        return evaluate(agent, cases)

    found = compare(report(lambda text: f"about {text}"), report(lambda _: "no idea"))
    shown = "..." if own else "'q'"
    assert findings(found) == {("check", f"outcome: expected {shown} in the reply"): "regressed"}
    assert found.gate == "failed"


def test_errors_of_a_judge_on_rows_that_failed_anyway_are_no_pass():
    old = scored([{"facts": 0, "tone": 1}] * 20)
    broken = scored([{"facts": 0, "tone": None}] * 20)
    assert compare(old, broken).gate == "inconclusive"
    assert compare(broken, broken).gate == "passed"


def one_scenario(agent, repeats):
    return evaluate(agent, Case(name="a", input="x", contains="yes", never="paid"), repeats=repeats)


@pytest.mark.parametrize("answer", ["yes", "no"])
@pytest.mark.parametrize("repeats", [1, 10])
def test_one_new_forbidden_action_fails_with_no_p_value(answer, repeats):
    calls = count()
    old = one_scenario(lambda _: Run(output=answer, log=[]), repeats)
    found = compare(
        old, one_scenario(lambda _: Run(output=answer, log=[] if next(calls) else ["paid"]), repeats)
    )
    assert (found.gate, found.finding, found.newly_forbidden) == ("failed", "regressed", ["a"])
    assert "once is enough" in str(found)
    assert "p =" not in str(found)
    assert "distinguishable" not in str(found)


def test_two_runs_are_too_few_to_tell():
    found = compare(*(one_scenario(lambda _, it=it: Run(output=it, log=[]), 2) for it in ("yes", "no")))
    assert (found.gate, found.regressions[0].test.too_few) == ("failed", True)
    assert "too few runs to tell" in str(found)
    assert "distinguishable" not in str(found)


@pytest.mark.parametrize("ids", [True, False])
def test_different_rows_are_two_samples(ids):
    old, new = (
        sample(passes, 200, prefix, **({"id": lambda at, prefix=prefix: f"{prefix}{at}"} if ids else {}))
        for passes, prefix in ((120, "old"), (150, "new"))
    )
    found = compare(old, new)
    assert (found.gate, found.finding, found.paired) == ("passed", "improved", False)
    assert (len(found.new), len(found.removed), found.overall.method) == (200, 200, "Fisher")
    assert found.overall.p_value == pytest.approx(fisher_exact([[120, 80], [150, 50]]).pvalue)
    assert found.overall.change == newcombe(120, 200, 150, 200)
    assert compare(new, old).gate == "failed"


def test_rows_with_their_own_ids_stay_paired_when_the_input_is_edited():
    found = compare(sample(3, 3, "old", id=lambda at: at + 1), sample(2, 3, "new", id=lambda at: at + 1))
    assert [it.name for it in found.regressions] == ["3"]


def test_different_rows_in_groups_count_as_their_groups():
    old, new = (sample(passes, 100, it, group=lambda at: at // 20) for passes, it in ((80, "x"), (60, "y")))
    found = compare(old, new)
    assert (found.overall.method, found.finding) == ("bootstrap", "not distinguishable")
    assert compare(sample(80, 100, "x"), sample(60, 100, "y")).finding == "regressed"


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (10, 10, 0, 20), (0, 5, 0, 9)])
def test_newcombe_agrees_with_statsmodels(counts):
    figure = newcombe(*counts)
    expected = confint_proportions_2indep(*counts[2:], *counts[:2], method="newcomb")
    assert (figure.low, figure.high) == pytest.approx(expected)


def test_holm_counts_measures_with_the_same_values_once():
    fell, steady = Sides([[1]] * 7, [[0]] * 7, True), Sides([[1]] * 7, [[1]] * 7, True)
    assert [it.p_value for it in each_measure([fell, fell, steady])] == pytest.approx([1 / 32, 1 / 32, 1])


def simulated(random, levels, repeats, fall=0.0):
    """Three judges' runs on items that differ in how hard they are."""

    def run(level):
        scores = {name: min(max(random.gauss(level - fall * (name == "a"), 0.15), 0), 1) for name in "abc"}
        values = {("score", name): round(score, 1) for name, score in scores.items()}
        values |= {("judge", name): score >= 0.7 for name, score in scores.items()}
        return Observed(True, tuple(values), tuple(values.values()), frozenset())

    return {str(at): [run(level) for _ in range(repeats)] for at, level in enumerate(levels)}


def alarms(items, repeats, paired, trials, fall=0.0):
    random, raised = Random(0), 0
    for _ in range(trials):
        levels, others = ([random.uniform(0.6, 1) for _ in range(items)] for _ in range(2))
        old, new = (
            simulated(random, levels, repeats),
            simulated(random, levels if paired else others, repeats, fall),
        )
        found = compare_measures(old, new, paired=paired, by_scenario=paired)
        raised += any(it.finding == "regressed" for it in found)
    return raised / trials


@pytest.mark.parametrize(
    ("items", "repeats", "paired"), [(12, 1, True), (3, 6, True), (30, 1, False), (10, 4, False)]
)
def test_equal_versions_rarely_raise_an_alarm_and_a_real_fall_does(items, repeats, paired):
    assert alarms(items, repeats, paired, 60) <= 0.05
    assert alarms(items, repeats, paired, 10, fall=0.35) >= 0.8
