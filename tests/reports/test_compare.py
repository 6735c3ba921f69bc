"""Comparing two reports, in Python and on the command line."""

import json
from itertools import count
from pathlib import Path

import pytest
from support import cli, echo_judge, write_jsonl

from judge import (
    Case,
    Comparison,
    GateError,
    InputError,
    Judge,
    Report,
    Run,
    ScriptedModel,
    calibrate,
    compare,
    evaluate,
    score_dataset,
)
from judge.reports.comparing import compare_lazily
from judge.store.database import DEFAULT_PATH as STORE
from judge.store.results import SavedReport

SHOP = Path(__file__).parent.parent.parent / "examples" / "shop" / "suite.yaml"
BROKEN = ["refund 1045", "address 1043", "refund 1044 over the limit"]
V2 = ("--agent", "shop:helper_v2")


def suite_report(scores, **options):
    """Each scenario gets the score that it is given here, and is unscored if that is no number."""
    cases = [Case(name=name, input=name) for name in scores]
    return evaluate(lambda name: str(scores[name]), cases, echo_judge(), **options)


def rows_report(scores, judge=None, **options):
    rows = [{"id": name, "output": str(score)} for name, score in scores.items()]
    return score_dataset(rows, judge or echo_judge(), **options)


def sorted_names(comparison):
    return {change.name: kind for kind, change in comparison.changes()}


def names(changes):
    return [change["name"] for change in changes]


@pytest.mark.parametrize("report", [suite_report, rows_report])
def test_each_item_lands_in_one_list(report):
    old = report({"a": 1, "b": 0, "c": 0, "d": 1, "gone": 1, "e": 1})
    found = compare(old, report({"e": "?", "added": 0, "d": 1, "c": 0, "b": 1, "a": 0}))
    assert sorted_names(found) == {
        "a": "regressions",
        "b": "fixed",
        "c": "old_failures",
        "d": "still_passing",
        "e": "inconclusive",
        "added": "new",
        "gone": "removed",
    }
    assert (found.gate, found.overall.method, found.warnings) == ("failed", "McNemar", [])
    assert Comparison.model_validate_json(found.model_dump_json()) == found
    with pytest.raises(GateError, match="expected a score of at least"):
        found.assert_passed()


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ({"a": 1, "b": 0}, {"a": 1, "b": 0, "c": 0}, 0),
        ({"a": 1}, {"a": 0}, 1),
        ({"a": 1}, {"a": "?"}, 3),
        ({"a": "?"}, {"a": 0}, 3),
        ({"a": "?"}, {"a": 1}, 0),
        ({"a": 1}, {"b": 1}, 3),
    ],
)
def test_exit_codes(old, new, code):
    suite_report(old).save("old.json")
    suite_report(new).save("new.json")
    assert cli("compare", "old.json", "new.json").exit_code == code


def test_the_shops_second_version_is_flagged_by_both_commands():
    first = cli("run", SHOP, "--name", "v1", "--baseline", "last-good", "--save", "v1.json")
    assert first.exit_code == 0
    assert "nothing to compare with" in first.stderr
    for baseline in ("last-good", "v1", "v1.json"):
        done = cli("run", SHOP, *V2, "--baseline", baseline, "--json")
        assert (done.exit_code, names(json.loads(done.stdout)["comparison"]["regressions"])) == (1, BROKEN)
    done = cli("compare", "last-good", "last")
    assert done.exit_code == 1
    flagged = [line for line in done.stdout.splitlines() if line.startswith("regression ")]
    assert all(name in line and "regressed" in line for name, line in zip(BROKEN, flagged, strict=True))
    assert "  -Do what the customer asks.\n  +Reassure the customer at once." in done.stdout
    assert names(json.loads(cli("compare", "last", "v1", "--json").stdout)["fixed"]) == BROKEN
    assert cli("show", "last-good", "--instructions").stdout == Report.load("v1").about.instructions


def test_run_fails_on_its_own_gate_or_on_a_regression():
    cli("run", SHOP, "--name", "v1")
    assert cli("run", SHOP, *V2, "--min-pass-rate", 0.2).exit_code == 0
    assert cli("run", SHOP, *V2, "--min-pass-rate", 0.2, "--baseline", "v1").exit_code == 1
    again = cli("run", SHOP, *V2, "--baseline", "last", "--json")
    assert (again.exit_code, json.loads(again.stdout)["comparison"]["gate"]) == (1, "passed")


@pytest.mark.parametrize("chosen", [("--tags", "smoke"), ("-k", "1042", "-k", "1045"), ("--limit", 2)])
def test_scenarios_left_out_are_not_removed_and_make_no_baseline_for_the_whole(chosen):
    cli("run", SHOP)
    found = json.loads(cli("run", SHOP, *chosen, "--baseline", "1", "--json").stdout)["comparison"]
    assert (names(found["not_run"]), found["removed"], found["gate"]) == (BROKEN[1:], [], "passed")
    found = json.loads(cli("run", SHOP, *V2, "--baseline", "last-good", "--json").stdout)["comparison"]
    assert (found["old_version"]["report"], names(found["regressions"])) == ("1", BROKEN)


def test_rows_left_out_are_not_removed():
    found = compare(rows_report({"a": 1, "b": 1}), rows_report({"a": 1, "b": 1}, limit=1))
    assert sorted_names(found) == {"a": "still_passing", "b": "not_run"}


def test_last_good_is_another_report_of_the_same_suite():
    cli("run", SHOP)
    assert "No other report of shop" in cli("compare", "last-good").stderr
    cli("init")
    cli("run", "suite.yaml")
    cli("run", SHOP)
    assert compare("last-good", "last").old_version.report == "1"


def test_a_wrong_baseline_is_refused_before_the_run():
    rows_report({"a": 1}).save("rows.json")
    for baseline, message in [("rows.json", "two of one kind"), ("absent.json", "Cannot read the report")]:
        done = cli("run", SHOP, "--baseline", baseline)
        assert (done.exit_code, message in done.stderr) == (2, True)
    assert not Path(".judge").exists()
    with pytest.raises(InputError, match="two of one kind"):
        compare("rows.json", suite_report({"a": 1}))


def passing_first(passes, repeats, **options):
    calls = count()
    case = Case(name="flaky", input="go", contains="yes")
    return evaluate(lambda _: "yes" if next(calls) < passes else "no", case, repeats=repeats, **options)


def test_a_missed_bar_is_a_regression_even_when_it_may_be_noise():
    found = compare(passing_first(10, 10), passing_first(8, 10))
    assert (found.gate, found.finding) == ("failed", "not distinguishable")
    assert found.regressions[0].test.p_value == pytest.approx(0.237, abs=1e-3)


def test_a_clear_drop_fails_even_when_no_status_changes():
    found = compare(passing_first(19, 20), passing_first(2, 20))
    assert (sorted_names(found), found.finding, found.gate) == (
        {"flaky": "old_failures"},
        "regressed",
        "failed",
    )


def test_rows_of_one_group_are_not_independent_evidence():
    def report(output, grouped):
        rows = [{"id": n, "output": output, "group": n % 2 if grouped else None} for n in range(12)]
        return score_dataset(rows, echo_judge())

    assert compare(report("1", False), report("0", False)).finding == "regressed"
    found = compare(report("1", True), report("0", True))
    assert (found.overall.method, found.finding) == ("permutation", "not distinguishable")


def test_a_stopped_job_is_inconclusive():
    old = rows_report({"a": 1, "b": 1})
    with pytest.raises(RuntimeError):
        rows_report(
            {"a": 1, "b": 1}, Judge("Score it.", ScriptedModel([{"reason": "", "score": 1}])), store="s.db"
        )
    found = compare(old, "last", store="s.db")
    assert (found.gate, sorted_names(found)) == ("inconclusive", {"a": "still_passing", "b": "inconclusive"})
    assert "The job of the new report did not finish." in found.warnings


def test_warnings_name_what_changed_besides_the_agent():
    def report(judge, contains, **bars):
        cases = [Case(name="edited", input="1", contains=contains), Case(name="untouched", input="1")]
        return evaluate(str.strip, cases, judge, **bars)

    old = report(echo_judge(), "1")
    other = Judge("Score it harshly.", echo_judge().models[0])
    assert compare(old, report(other, ["1", "2"], min_score=0.9, min_repeat_rate=0.5)).warnings == [
        "A threshold changed: min_repeat_rate was 1 and is 0.5.",
        "The judge rubric changed: its rubric.",
        "A threshold changed: min_score of rubric was 0.7 and is 0.9.",
        "What is asked of 1 scenario changed (contains): edited.",
    ]
    assert compare(old, report(echo_judge(), "1")).warnings == []


def test_a_new_calibration_is_warned_of():
    labelled = [{"output": str(n / 80), "label": n > 50} for n in range(80)]
    fitted = echo_judge(calibration=calibrate(echo_judge(), labelled).calibration, min_score=0.7)
    (warning,) = compare(rows_report({"a": 1}), rows_report({"a": 1}, fitted)).warnings
    assert warning.startswith("The judge's calibration changed: that of rubric was added.")


def test_tools_are_diffed_whatever_their_order_and_a_new_forbidden_action_is_named():
    def report(tools, log):
        def agent(_):
            return Run(output="no", log=log)

        agent.tools = tools
        return evaluate(agent, Case(name="a", input="x", contains="yes", never="paid"))

    find, pay = {"name": "find"}, {"name": "pay", "description": "Pays up to $50."}
    old = report([find, pay], [])
    assert compare(old, report([pay, find], [])).tools_diff == []
    found = compare(old, report([find, pay | {"description": "Pays."}], ["paid"]))
    assert [line for line in found.tools_diff if line[0] in "+-"] == [
        '-pay:   "description": "Pays up to $50.",',
        '+pay:   "description": "Pays.",',
    ]
    assert found.warnings == ["Something forbidden happens that did not before: a."]


def test_rows_with_no_id_are_joined_by_their_input():
    rows = [{"input": "one", "output": "1"}, {"input": "two", "output": "0"}]
    old, new = (score_dataset(write_jsonl("r.jsonl", it), echo_judge()) for it in (rows, rows[::-1]))
    found = compare(old, new)
    assert (found.gate, found.warnings) == ("passed", [])
    assert [(kind, it.name, it.old_name) for kind, it in found.changes()] == [
        ("old_failures", "1", "2"),
        ("still_passing", "2", "1"),
    ]


def test_names_cannot_drive_the_terminal():
    name = "[red]x\x1b[2J"
    assert "[red]x\\x1b[2J" in str(compare(suite_report({name: 1}), suite_report({name: 0})))


def test_the_command_reads_back_only_the_rows_that_it_shows(monkeypatch):
    old = rows_report({at: at % 2 for at in range(300)}, store=STORE)
    new = rows_report({at: at % 3 // 2 for at in range(300)}, store=STORE)
    whole, read, at = str(compare(old, new)), [], SavedReport.at
    monkeypatch.setattr(SavedReport, "at", lambda saved, row: read.append(row) or at(saved, row))
    lazy = compare_lazily(old, new, store=STORE, by=(), every_slice=False)
    assert (len(lazy.regressions), lazy.gate, read) == (100, "failed", [])
    assert str(lazy) == whole
    assert len(set(read)) <= 3 * 50


def test_the_report_of_a_watch_is_listed_and_shown_again_without_reading_its_results(monkeypatch):
    write_jsonl("rows.jsonl", [{"output": "yes" if at else "no"} for at in range(5)])
    Path("checks.yaml").write_text("contains: 'yes'")
    watch = ("watch", "rows.jsonl", "--once", "--checks", "checks.yaml")
    cli(*watch)
    with monkeypatch.context() as patch:
        patch.delattr(SavedReport, "results")
        assert " 4/5 " in cli("reports").stdout
    shown = cli("show", "last").stdout
    with monkeypatch.context() as patch:
        patch.delattr(SavedReport, "results")
        assert cli("show", "last").stdout == shown
    with Path("rows.jsonl").open("a") as file:
        file.write('{"output": "no again"}\n')
    cli(*watch)
    assert "6 rows: 4 passed" in cli("show", "last").stdout
