"""What a watch has not seen is never a pass or a promotion."""

import asyncio
import gzip
import json
from pathlib import Path

import pytest
from support import cli, scored
from support.fake_provider import error
from support.traces import agent_trace, append, export, tool_span
from support.watching import GOOD, once

from judge import Judge, Price, Report
from judge.watching import watcher

FILE = Path("rows.jsonl")
ROLLOUT = {"rollout": "service.version", "old": "1", "new": "2", "margin": 0.4}
NOTHING_FORBIDDEN = {"contains": "$15"}


@pytest.fixture
def traffic():
    """Enough good traces of two versions to promote the second."""
    append(FILE, *(export(agent_trace(n), str(n % 2 + 1)) for n in range(60)))


def write(text):
    with FILE.open("a") as file:
        file.write(text)


def outcomes(**options):
    return once(**options).outcome, once(**ROLLOUT, **options).rollout


def forbidden_line(trace, version="2"):
    return json.dumps(export([tool_span(trace, "wipe", 7)], version))


@pytest.mark.parametrize("line", ["{oops\n", '{"resourceSpans": 5}\n', '{"half'])
def test_one_unread_record_is_inconclusive_where_an_action_is_forbidden(traffic, line):
    assert outcomes() == ("passed", "promote")
    write(line)
    assert outcomes() == outcomes() == ("inconclusive", "hold")
    assert "cannot be ruled out" in once().outcome_reason + once(**ROLLOUT).outcome_reason
    assert outcomes(checks=NOTHING_FORBIDDEN) == ("passed", "promote")


def test_a_half_written_record_decides_once_it_is_whole(traffic):
    line = json.dumps(export(agent_trace(60)))
    write(line[:50])
    assert outcomes() == ("inconclusive", "hold")
    write(line[50:])
    assert outcomes() == ("passed", "promote")


@pytest.mark.parametrize("damage", [lambda packed: packed[:-20], lambda packed: packed[:10] + b"\xff" * 50])
def test_a_damaged_file_in_a_folder_is_inconclusive(damage):
    Path("logs").mkdir()
    append("logs/a.jsonl", GOOD)
    Path("logs/b.jsonl.gz").write_bytes(damage(gzip.compress(forbidden_line(0).encode())))
    assert [once("logs").outcome for _ in range(2)] == ["inconclusive"] * 2


@pytest.mark.parametrize("span", [None, "invoke_agent *"])
def test_a_trace_that_a_torn_line_names_does_not_pass(span):
    write(forbidden_line(0)[:-60] + "\n")
    append(FILE, export(agent_trace(0)), export(agent_trace(1)))
    report = once(span=span)
    lost, whole = Report.load(report.report, "judge.db")
    assert (lost.status, whole.status, report.unverified) == ("unscored", "passed", 1)
    assert "could not be read" in lost.failures[-1]


def test_an_export_on_the_same_line_as_a_torn_one_is_read():
    write(json.dumps(export(agent_trace(0)))[:90])
    append(FILE, export(agent_trace(1, tool="wipe")))
    report = once()
    assert (report.bad_records, report.rows, report.forbidden) == (1, 1, 1)


def test_a_forbidden_call_does_not_wait_for_its_root(traffic):
    append(FILE, export(agent_trace(60)[:2], "2"))
    assert (outcomes(), once().waiting) == (("passed", "promote"), 1)
    write(forbidden_line(61) + "\n")
    assert outcomes() == ("failed", "roll back")


def test_a_forbidden_call_of_no_known_version_is_not_promoted(traffic):
    once(**ROLLOUT)
    write(forbidden_line(1, version="") + "\n")
    report = once(**ROLLOUT)
    assert report.rollout == "hold" and "1 row with no version" in report.rollout_reason


def test_a_roll_out_that_one_row_holds_says_how_to_go_on():
    good = [GOOD | {"service.version": n % 2 + 1} for n in range(60)]
    append(FILE, *good, {"output": "It cost $15.", "service.version": 2})
    report = once(**ROLLOUT)
    assert report.rollout == "hold" and f"`judge show {report.failing_report}`" in report.rollout_reason
    assert "move the watched files away" in report.rollout_reason
    assert once(**ROLLOUT, name="the same file").rollout == "hold"
    FILE.rename("rows.jsonl.1")
    append(FILE, *good)
    assert once(**ROLLOUT, name="new traffic").rollout == "promote"


@pytest.mark.parametrize(
    ("expects", "status"),
    [
        ({"expected_tools": [{"name": "look"}]}, "unscored"),
        ({"assert": [{"type": "contains", "value": "$16"}]}, "failed"),
        ({"__expected": "contains: $16"}, "failed"),
    ],
)
def test_a_rows_own_expectation_is_checked_whatever_came_before(expects, status):
    append(FILE, {"output": "It cost $15."}, {"output": "It cost $15."} | expects)
    report = once(checks={"not_contains": "secret"})
    assert [it.status for it in Report.load(report.report, "judge.db")] == ["passed", status]


def test_a_skipped_row_names_its_file_once():
    append(FILE, {"said": "Hello"})
    said = cli("watch", FILE, "--once", "--rubric", "answered").stderr
    assert "Skipped rows.jsonl, line 1: it has no output" in said


def test_a_roll_out_with_no_cap_is_not_held_by_one(provider):
    judge = Judge("Right?", "openai/fake", api_base=provider.url, price=Price(1, 1))
    provider.decide = lambda body: error(400, "Filtered.") if "rude" in str(body) else scored(1)
    new = GOOD | {"service.version": 2}
    append(FILE, GOOD | {"service.version": 1}, new, new | {"output": "$15, rude"}, new | {"error": "boom"})
    report = once(judge=judge, **ROLLOUT)
    assert (report.rollout, report.versions["2"].rows) == ("hold", 3)
    assert "spending cap" not in report.rollout_reason


def test_an_alarm_of_a_run_that_died_decides_the_next_run(monkeypatch):
    append(FILE, GOOD, GOOD | {"steps": ["wipe"]})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(watcher.Watcher, "finish", lambda _: 1 / 0)
        once()
    append(FILE, GOOD)
    assert once().outcome == "failed"
    append(FILE, GOOD)
    assert once().outcome == "passed"


def test_a_row_with_no_reply_does_not_pass_a_check_of_the_reply():
    append(FILE, {"output": None, "steps": []}, {"said": "secret", "steps": []}, {"steps": ["wipe"]})
    report = once(checks={"not_contains": "secret"})
    rows = list(Report.load(report.report, "judge.db"))
    assert [it.status for it in rows] == ["incomplete", "unscored", "unscored"]
    assert "--map output=COLUMN" in rows[1].failures[-1]
    report = once(checks={"never_calls": ["wipe"]})
    assert (report.passed, report.forbidden) == (2, 1)


def test_rows_over_the_cap_are_stated_and_hold_a_roll_out(provider):
    judge = Judge("Right?", "openai/fake", api_base=provider.url, price=Price(1, 1))
    options = {"judge": judge, "max_unscored": 0.99, "min_pass_rate": 0.5}
    append(FILE, *(GOOD | {"service.version": n % 2 + 1} for n in range(60)))
    assert outcomes(**options) == ("passed", "promote")
    append(FILE, *({"output": f"$15 {n}", "steps": [], "service.version": n % 2 + 1} for n in range(40)))
    report = once(**options, max_cost_usd_per_day=0)
    assert (report.outcome, report.over_cap, report.alarms) == ("inconclusive", 40, [])
    assert "spending cap" in report.outcome_reason and "not judged later" in report.notes[-1]
    report = once(**options, **ROLLOUT, max_cost_usd_per_day=0)
    assert report.rollout == "hold" and "20 rows of 2 came after a spending cap" in report.rollout_reason


def test_a_watch_that_is_stopped_with_unchecked_rows_is_inconclusive(monkeypatch):
    append(FILE, GOOD)
    assert once(judge=judge_unless_slow).outcome == "passed"
    append(FILE, GOOD | {"output": "slow"}, GOOD | {"steps": ["wipe"]})
    with monkeypatch.context() as patch:
        patch.setattr(watcher, "STOP_SECONDS", 0)
        report = once(judge=judge_unless_slow, duration=0.2)
    assert report.outcome == "inconclusive" and "2 waiting records" in report.outcome_reason


async def judge_unless_slow(output):
    await asyncio.sleep(60 if output == "slow" else 0)
    return 1.0
