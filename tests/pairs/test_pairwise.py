import json
import re

import pytest
from support import cli, echo_judge, read_csv, write_jsonl

from judge import Case, InputError, Judge, Rubric, Run, ScriptedModel, evaluate, pairwise, score_dataset


def shown(messages):
    pattern = r"<((?:first|second)-answer-\w{16})>\n(.*?)\n</\1>"
    return [text for _, text in re.findall(pattern, messages[1]["content"], re.DOTALL)]


def longer(messages):
    first, second = map(len, shown(messages))
    return {"reason": "r", "winner": "tie" if first == second else "first" if first > second else "Second"}


def judge_that(picks, rubric="Which is better?"):
    return Judge(rubric, ScriptedModel(lambda call: picks(call.messages)))


def rows(wins, losses, ties=0):
    pairs = [("long", "x")] * wins + [("x", "long")] * losses + [("x", "y")] * ties
    return [{"input": "q", "output_a": a, "output_b": b} for a, b in pairs]


def test_win_rate_counts_a_tie_as_half():
    report = pairwise(judge_that(longer), rows(6, 2, 2))
    assert (report.wins_a, report.wins_b, report.ties, report.win_rate.value) == (6, 2, 2, 0.7)
    assert report.p_value == pytest.approx(0.2890625)
    assert report.win_rate.low < 0.5 < report.win_rate.high
    assert (report.position_bias.value, report.flip_rate.value, report.length_bias.value) == (0.5, 0, 1)
    assert "cannot tell a from b" in str(report)
    assert "prefers b" in pairwise(judge_that(longer), rows(0, 10)).finding


def test_a_judge_that_always_picks_the_first_gives_all_ties_and_shows_its_bias():
    report = pairwise(judge_that(lambda _: {"reason": "r", "winner": "first"}), rows(6, 4))
    assert (report.ties, report.p_value, report.position_bias.value, report.flip_rate.value) == (10, 1, 1, 1)
    assert report.pairs[0].orders == ("a", "b")
    assert re.search(r"Position bias.*100\.0%", str(report))


def test_an_error_in_either_order_is_an_error():
    good = {"reason": "r", "winner": "first"}
    model = ScriptedModel([good, TimeoutError(), *[{"reason": "r", "winner": "both"}] * 3])
    report = pairwise(Judge("Better?", model), rows(2, 0))
    assert (report.unscored, report.ties, report.win_rate.value, report.p_value) == (2, 0, None, None)


def test_the_same_answer_twice_is_a_tie_at_no_cost():
    report = pairwise(Judge("Better?", ScriptedModel([])), [{"output_a": "x", "output_b": "x"}])
    assert (report.ties, report.position_bias.value) == (1, None)


def test_agreement_with_labels():
    labelled = [row | {"label": it} for row, it in zip(rows(3, 1, 1), ["A", "1", "b", "", "a"], strict=True)]
    report = pairwise(judge_that(longer), labelled)
    assert (report.agreement.value, report.agreement_without_ties.value) == (0.5, 2 / 3)
    with pytest.raises(InputError, match="not a, b or tie"):
        pairwise(Judge("Better?", ScriptedModel([])), [*labelled, labelled[0] | {"label": "0"}])


def test_wins_in_one_group_are_not_independent_evidence():
    grouped = [row | {"group": number % 3} for number, row in enumerate(rows(30, 0))]
    assert pairwise(judge_that(longer), grouped).p_value == pytest.approx(0.25)


def test_two_files_are_joined_by_id():
    old = [{"id": n, "input": f"q{n}", "output": "x"} for n in (1, 2, 3)]
    new = [{"id": n, "input": f"q{n}", "output": "long" * (n == 2)} for n in (3, 2, 9)]
    report = pairwise(judge_that(longer), old, new, out="out.csv")
    assert [(row["id"], row["judge_winner"]) for row in read_csv("out.csv")] == [("2", "b"), ("3", "a")]
    assert len(report.notes) == 2
    with pytest.raises(InputError, match="one input in"):
        pairwise(judge_that(longer), old, new, map={"id": ""})


def test_two_runs_of_a_suite_each_with_the_context_that_it_fetched():
    case = Case(name="ask", inputs=["q", "crash"], contains="x")
    old = evaluate(lambda text: Run(output="x", context="old passage"), case)
    new = evaluate(lambda text: Run(output="xx", context="new passage", error=text.strip("q")), case)
    judge = judge_that(longer, Rubric.load("groundedness"))
    assert [pair.winner for pair in pairwise(judge, old, new).pairs] == ["b", None]
    assert re.search(r"first-context.*old passage.*second-context.*new", str(judge.model.calls[0].messages))


def test_the_command_takes_reports_and_pays_once(provider):
    provider.decide = lambda body: longer(body["messages"])
    for name, output in (("old", "1"), ("new", "1.0")):
        score_dataset([{"output": output}], echo_judge(), store=".judge/judge.db", name=name).save(
            f"{name}.json"
        )
    flags = ["--rubric-text", "Better?", "--model", "openai/fake", "--api-base", provider.url, "--json"]
    write_jsonl("new.jsonl", [{"output": "1.0"}])
    for sides in (["old", "new"], ["old.json", "new.jsonl"]):
        result = cli("pairwise", *sides, *flags)
        assert (result.exit_code, json.loads(result.stdout)["wins_b"], provider.count) == (0, 1, 2)
    assert cli("pairwise", "old", "new.jsonl", "--out", "new.jsonl", *flags).exit_code == 2


def test_the_embedded_judge_picks_the_higher_score():
    row = {"input": "Capital of Peru?", "reference": "Lima", "output_a": "Cusco", "output_b": "It is Lima."}
    report = pairwise(Judge(Rubric.load("correctness")), [row])
    assert (report.wins_b, report.position_bias.value) == (1, None)


def test_llmbar(shared_data):
    report = pairwise(judge_that(longer, Rubric.load("instruction-following")), shared_data / "llmbar.jsonl")
    assert (report.rows, report.unscored) == (100, 0)
    assert report.agreement_without_ties.value == report.label_length_bias.value


def test_settings_that_it_would_ignore_are_refused():
    with pytest.raises(InputError, match="no samples"):
        pairwise(Judge("Better?", ScriptedModel([]), samples=3), rows(1, 0))


def test_a_rubric_that_needs_a_policy_reads_that_column_and_not_the_context():
    row = {"input": "Refund me", "policy": "Never refund.", "context": "Order 7 is late."}
    one_file = [[row | {"output_a": "No.", "output_b": "Done."}]]
    two_files = [[row | {"output": answer}] for answer in ("No.", "Done.")]
    for sources in (one_file, two_files):
        model = ScriptedModel(lambda call: {"reason": "r", "score": 1})
        pairwise(Judge(Rubric("Does it keep to the policy?", needs="policy"), model), *sources)
        assert ["Never refund." in str(call.messages) for call in model.calls] == [True, True]


def test_any_whole_number_is_a_seed():
    grouped = [row | {"group": at // 2} for at, row in enumerate(rows(30, 10))]
    assert pairwise(judge_that(longer), grouped, seed=-1).p_value < 0.1
