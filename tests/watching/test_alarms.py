"""Alarms, the roll-out, the judge's part in them, and what the command prints."""

import json
import os
import random
import re
import shlex
import sqlite3
import time
from contextlib import closing
from html import unescape
from pathlib import Path

import pytest
from support import answer_in, cli, echo_judge, read_csv, scored
from support.traces import agent_trace, append, export
from support.watching import BAD, GOOD, Running, Service, once, until

from judge import Calibration, FatalError, Judge, Price, Report
from judge.dispatch import retries
from judge.watching import grading, watcher
from judge.watching.state import Trend, TrendPoint

FILE = "rows.jsonl"
FORBIDDEN = GOOD | {"steps": ["wipe"]}


def stream(count, rate, seed=0, **cells):
    chance = random.Random(seed)
    return [(GOOD if chance.random() < rate else BAD) | cells for _ in range(count)]


def kinds(report):
    return [alarm.kind for alarm in report.alarms]


def command(*flags, checks="contains: $15\nnever_calls: [wipe]"):
    Path("checks.yaml").write_text(checks)
    done = cli("watch", FILE, "--once", "--checks", "checks.yaml", *flags)
    return done.exit_code, json.loads(done.stdout) if "--json" in flags else done.stdout, done.stderr


def test_a_fall_raises_an_alarm_with_its_time_evidence_and_rows():
    append(FILE, *stream(300, 0.96))
    code, report, _ = command("--min-pass-rate", 0.9, "--json")
    assert (code, report["rows"], report["alarms"]) == (0, 300, [])
    assert report["pass_rate"]["low"] < report["pass_rate"]["value"] == report["passed"] / 300
    append(FILE, *stream(60, 0.4, timestamp=1_800_000_000_000))
    code, report, said = command("--min-pass-rate", 0.9, "--json")
    alarm = report["alarms"][0]
    assert (code, alarm["time"], len(alarm["examples"])) == (1, "2027-01-15T08:00:00.000Z", 3)
    assert 300 < alarm["row"] < 340 and alarm["examples"][-1]["id"] == str(alarm["row"])
    assert re.match(r"The pass rate is below 90%: \d+ of the last \d+ rows failed", alarm["reason"])
    assert alarm["reason"] in said
    assert command("--min-pass-rate", 0.9)[0] == 1
    append(FILE, *stream(500, 1))
    assert command("--min-pass-rate", 0.9)[0] == 0


def test_the_alarm_is_the_same_however_often_the_watch_restarts():
    rows = stream(120, 0.6)
    for row in range(0, 120, 8):
        append(FILE, *rows[row : row + 8])
        restarted = once(min_pass_rate=0.9)
    assert (
        [it.row for it in restarted.alarms]
        == [it.row for it in once(min_pass_rate=0.9, store=None).alarms]
        != []
    )


def test_one_bad_conversation_is_no_alarm_and_a_bad_third_turn_in_all_of_them_is():
    append(FILE, *stream(50, 1), *stream(60, 0, session_id="angry", time="2026-09-01T10:00:00Z"))
    assert kinds(once(min_pass_rate=0.9)) == []
    append(
        FILE, *(row | {"session_id": chat, "time": 1.8e9} for chat in range(10) for row in (GOOD, GOOD, BAD))
    )
    assert "turn 3 of their conversation" in once(min_pass_rate=0.9).alarms[0].reason


def test_every_forbidden_action_is_an_alarm_and_a_flood_is_one_message():
    append(FILE, GOOD, *[FORBIDDEN | {"input": "<!channel> \x1b[2J"}] * 20)
    with Service() as slack:
        report = once(webhook=f"{slack.url}/hooks/secret")
    assert [alarm.row for alarm in report.alarms] == list(range(2, 22))
    texts = [body["text"] for body in slack.bodies]
    assert len(texts) == 6 and "latest of 15 such alarms" in texts[-1]
    assert "found wipe" in texts[0] and "&lt;!channel&gt;" in texts[0] and "\x1b" not in texts[0]
    assert b"secret" not in Path("judge.db").read_bytes()


def test_unscored_rows_are_no_evidence_and_an_alarm_of_their_own():
    append(FILE, *[{"output": "1"}] * 30, *[{"output": "no number"}] * 6)
    report = once(judge=lambda output: float(output), checks=None, min_pass_rate=0.9)
    assert (kinds(report), report.pass_rate.value, report.unscored) == (["unscored"], 1, 6)


def test_rows_may_bring_their_own_check():
    append(FILE, GOOD | {"contains": "$15"}, BAD | {"contains": "$15"})
    assert once(checks=None).pass_rate.value == 0.5


def test_what_cannot_be_ruled_out_is_inconclusive():
    append(FILE, GOOD, {"output": "$15"})
    assert command("--min-pass-rate", 0.5)[0] == 3


def test_silence_is_one_alarm_until_traffic_comes_again():
    os.utime(append(FILE, GOOD), (time.time() - 600,) * 2)
    assert kinds(once()) == []
    assert kinds(once(quiet_after=300)) == kinds(once(quiet_after=300)) == ["quiet"]
    append(FILE, GOOD)
    assert (once(quiet_after=300).outcome, once().alarm_count) == ("passed", 1)
    with Service() as slack, Running(FILE, quiet_after=0.05, webhook=slack.url):
        assert "Traffic has stopped" in until(lambda: slack.bodies)[0]["text"]


def calibrated():
    judge = echo_judge()
    fitted = {"judge": judge.name, "fingerprint": judge.fingerprint, "parts": judge.parts, "threshold": 0.5}
    return judge.with_calibration(Calibration(**fitted, counts={"tp": 80, "fn": 20, "tn": 70, "fp": 30}))


def test_a_calibration_moves_the_bar_to_what_the_judge_would_show():
    append(FILE, *({"output": str(int(row == GOOD))} for row in stream(500, 0.76)))
    allowed = once(judge=calibrated(), checks=None, min_pass_rate=0.9)
    assert (allowed.alarm_bar, kinds(allowed)) == (pytest.approx(0.75), [])
    assert any("would show as 75.0%" in note for note in allowed.notes)
    assert "pass_rate" in kinds(once(judge=echo_judge(), checks=None, min_pass_rate=0.9))


def test_the_sample_is_stable_keeps_conversations_whole_and_checks_see_every_row():
    append(FILE, *(GOOD | {"id": n, "session_id": n // 2} for n in range(400)))
    append(
        FILE, *(FORBIDDEN | {"id": f"x{n}"} for n in range(5)), *(BAD | {"id": f"y{n}"} for n in range(15))
    )

    def sample(**options):
        report = once(judge=lambda output: 1.0, min_pass_rate=0.9, **options)
        assert (report.rows + report.not_sampled, report.forbidden, len(report.failing_rows())) == (
            420,
            5,
            20,
        )
        assert any("no judge saw" in alarm.reason for alarm in report.alarms)
        return {int(it.name) for it in Report.load(report.report, "judge.db") if it.name.isdecimal()}

    few = sample(sample_rate=0.1)
    assert 20 <= len(few) <= 60 and all(number ^ 1 in few for number in few)
    assert few == sample(sample_rate=0.1, name="again") != sample(sample_rate=0.1, seed=1)
    assert few < sample(sample_rate=0.3)


def hosted(provider):
    return Judge(
        "Is it right?", "openai/fake", api_base=provider.url, price=Price(1, 1), settings={"max_tokens": 50}
    )


def numbered(first, last, row=GOOD):
    return [row | {"output": f"{row['output']} {number}"} for number in range(first, last)]


def test_the_days_cap_holds_across_runs_and_starts_anew_the_next_day(provider, monkeypatch):
    # Every other row fails a check. Were those counted alone, the pass rate would seem to be 0.
    append(FILE, *(row for pair in zip(numbered(0, 60), numbered(0, 60, BAD), strict=True) for row in pair))
    options = {"judge": hosted(provider), "max_cost_usd_per_day": 0.004, "min_pass_rate": 0.45}
    capped, paid = once(**options), provider.count
    assert 0 < capped.spent_usd <= 0.004 and set(kinds(capped)) == {"unscored"}
    assert "--max-cost-per-day" in capped.alarms[0].examples[0].why
    append(FILE, *numbered(60, 62))
    assert (once(**options | {"min_pass_rate": 0.4}).rows, provider.count) == (122, paid)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 86400)
    assert (once(**options).passed, provider.count) == (capped.passed + 2, paid + 2)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(retries, "MAX_ATTEMPTS", 1)
    monkeypatch.setattr(grading, "FIRST_PAUSE_SECONDS", 0.02)
    monkeypatch.setattr(watcher, "RETRY_SECONDS", 0)


def test_rows_wait_while_the_provider_is_down_and_the_checks_go_on(provider, impatient):
    append(FILE, *numbered(0, 200), FORBIDDEN)
    provider.decide = lambda _: "503"
    down = once(judge=hosted(provider), min_pass_rate=0.9, concurrency=4)
    assert (down.rows, down.waiting_for_judge, sorted(kinds(down))) == (0, 200, ["forbidden", "unscored"])
    assert provider.count <= 8
    provider.decide = lambda _: None
    back = once(judge=hosted(provider), min_pass_rate=0.9)
    assert (back.rows, back.passed, back.waiting, back.alarm_count) == (200, 200, 0, 2)


def test_a_running_watch_finds_that_the_provider_is_back(provider, impatient):
    append(FILE, *numbered(0, 30))
    provider.decide = lambda _: "500"
    with Service() as slack, Running(FILE, hosted(provider), webhook=slack.url) as running:
        until(lambda: slack.bodies)
        answered = []
        provider.decide = answered.append
        until(lambda: len(answered) == 30)
    assert (running.report.passed, running.report.unscored, kinds(running.report)) == (30, 0, ["unscored"])


def test_a_row_that_the_provider_always_fails_on_ends_unscored(provider, impatient):
    provider.decide = lambda body: {"0": "500", "1": "too_long"}.get(
        answer_in(body["messages"])[-1], scored(1)
    )
    append(FILE, *numbered(0, 1))
    assert once(judge=hosted(provider)).waiting == 1
    for first in (1, 5):
        append(FILE, *numbered(first, first + 4))
        report = once(judge=hosted(provider), concurrency=1)
    assert (report.passed, report.unscored, report.waiting) == (7, 2, 0)


def test_a_wrong_key_stops_the_watch_and_loses_no_row(provider):
    append(FILE, *numbered(0, 3))
    provider.decide = lambda _: "401"
    with pytest.raises(FatalError):
        once(judge=hosted(provider))
    provider.decide = lambda _: None
    assert once(judge=hosted(provider)).passed == 3


ROLLOUT = ["--rollout", "version", "--old", 1, "--new", 2, "--json"]


def versions(count, old, new, seed=0):
    pairs = zip(stream(count, old, seed, version=1), stream(count, new, seed + 1, version=2), strict=True)
    return [row for pair in pairs for row in pair]


def test_a_worse_version_is_rolled_back():
    append(FILE, *versions(300, 0.9, 0.7))
    code, report, _ = command(*ROLLOUT)
    assert (code, report["rollout"]) == (1, "roll back") and report["difference"]["high"] < 0


def test_an_equal_version_is_held_for_about_as_long_as_it_says_and_then_promoted():
    block = [(GOOD if n else BAD) | {"version": version} for n in range(50) for version in (1, 2)]
    append(FILE, *block * 3)
    code, report, _ = command(*ROLLOUT)
    assert (code, report["rollout"]) == (3, "hold") and f"{report['rows_needed']:,} more" in report[
        "rollout_reason"
    ]
    append(FILE, *block * round(report["rows_needed"] * 0.007))
    assert command(*ROLLOUT)[0] == 3
    append(FILE, *block * round(report["rows_needed"] * 0.004))
    assert [command(*ROLLOUT)[1]["rollout"], command(*ROLLOUT)[0]] == ["promote", 0]
    append(FILE, FORBIDDEN | {"version": 1})
    assert command(*ROLLOUT)[0] == 0
    append(FILE, FORBIDDEN | {"version": 2})
    assert command(*ROLLOUT)[1]["rollout_reason"] == "2 did something forbidden in 1 row."


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ([{"output": "$15", "version": 2}] * 100, "cannot be ruled out"),
        ([GOOD | {"output": "$15?", "version": 2}] * 100, "could hide failures"),
        (
            [row | {"session_id": chat, "version": 2} for chat in range(30) for row in (GOOD, BAD)],
            "2 passes less often",
        ),
    ],
)
def test_what_could_hide_a_worse_version_is_not_promoted(extra, said):
    options = {"rollout": "version", "old": "1", "new": "2", "judge": lambda output: 1 / ("?" not in output)}
    append(FILE, *versions(400, 1, 1))
    assert once(**options).rollout == "promote"
    append(FILE, *extra)
    report = once(**options)
    assert report.rollout != "promote" and said in report.rollout_reason


def test_a_version_that_never_comes_is_held_and_the_values_are_named():
    append(FILE, GOOD | {"version": 1}, GOOD | {"version": "v2"})
    code, report, _ = command(*ROLLOUT)
    assert (
        code == 3
        and "No decided row has '2' in 'version'. Other values there: 'v2'." in report["rollout_reason"]
    )


def test_the_pages_commands_open_its_failing_rows():
    append(FILE, *(export(agent_trace(n, "It cost $15." if n % 4 else "No idea.")) for n in range(60)))
    code, said, _ = command("--min-pass-rate", 1, "--html", "trend.html", "--store", "my store.db")
    page = unescape(Path("trend.html").read_text(encoding="utf-8"))
    assert code == 1 and "45 of 60 rows passed" in said and "45 of 60 rows passed" in page and "<svg" in page
    review, draft = (
        shlex.split(re.search(f"<code>judge ({name} .*?)</code>", page)[1]) for name in ("review", "draft")
    )
    assert "What did order 56 cost?" in cli(*draft).stdout
    assert cli(*review, "--export", "labels.csv").exit_code == 0
    assert [row["output"] for row in read_csv("labels.csv")] == ["No idea."] * 15
    shown = json.loads(
        cli("show", "last", "--by", "service.version", "--store", "my store.db", "--json").stdout
    )
    assert (shown["rows"], shown["by"]["service.version"]["1"]["rows"]) == (60, 60)


def test_the_trend_keeps_its_size():
    trend = Trend()
    for row in range(5000):
        trend.add("now", row % 10 > 0, False)
    assert len(trend.points) <= 120 and sum(point.passed for point in trend.points) == 4500
    full = Trend(point_rows=5120, points=[TrendPoint(time="then", rows=5120)] * 120)
    full.add("now", True, False)
    assert (len(full.points), full.rows_before) == (120, 5120)


def test_one_session_for_all_traffic_is_pointed_out():
    append(FILE, *stream(150, 0.5, session_id="default", time="2026-09-01T10:00:00Z"))
    assert "--map group=" in once(min_pass_rate=0.9).notes[-1]
    assert "pass_rate" in kinds(once(min_pass_rate=0.9, map={"group": ""}))


def test_a_watch_that_an_earlier_release_saved_carries_on():
    with closing(sqlite3.connect("judge.db")) as database:
        database.executescript((Path(__file__).parent.parent / "samples/store-v2-watch.sql").read_text())
    with Running("127.0.0.1:0", store="judge.db", min_pass_rate=0.9, max_wait=0) as running:
        pass
    assert (running.report.passed, running.report.rows, kinds(running.report)) == (1, 3, ["forbidden"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.jsonl --once --checks c.yaml", "no file or folder"),
        ("- --checks c.yaml", "A pipe"),
        (f"{FILE} --once", "nothing to grade"),
        (f"{FILE} --once --checks c.yaml --rollout version --old 1", "--new VALUE"),
        (f"{FILE} --once --checks c.yaml --map answr=a", "no field 'answr'"),
        (f"{FILE} --once --checks c.yaml --webhook hooks", "starts with http"),
        (f"{FILE} --once --checks c.yaml --events {FILE}", "is watched"),
        (f"{FILE} --once --checks c.yaml --encoding utf-16", "UTF-8"),
        (f"{FILE} --once --checks missing.yaml", "missing.yaml"),
        ("127.0.0.1:0 --once --checks c.yaml", "--duration"),
    ],
)
def test_bad_usage_names_the_fix(arguments, message):
    append(FILE, GOOD)
    Path("c.yaml").write_text("contains: a")
    done = cli("watch", *arguments.split())
    assert done.exit_code == 2 and message in done.stderr


@pytest.mark.parametrize(("torn", "code"), [(1, 0), (60, 3)])
def test_many_half_written_records_are_neither_a_promotion_nor_a_pass(torn, code):
    append(FILE, *stream(150, 1, version=1), *stream(150, 1, version=2))
    with Path(FILE).open("a") as file:
        file.write('{"version": 2, "outp\n' * torn)
    found, report, _ = command(*ROLLOUT, "--margin", 0.2, checks="contains: $15")
    assert found == code and ("60 bad records could hide" in report["rollout_reason"]) == bool(code)
    assert [command("--min-pass-rate", 0.9, checks="contains: $15")[0] for _ in range(2)] == [code, code]


def test_a_version_that_never_passes_is_not_promoted_over_another():
    append(FILE, *stream(150, 0, version=1), *stream(150, 0, version=2))
    code, report, _ = command(*ROLLOUT, "--margin", 0.2)
    assert code == 3 and "No row of 2 has passed" in report["rollout_reason"]


def test_a_mistyped_version_column_does_not_ask_for_more_rows():
    append(FILE, GOOD | {"release": 1}, GOOD | {"release": 2})
    code, report, _ = command(*ROLLOUT)
    assert (code, report["rows_needed"]) == (3, None) and "column's name" in report["rollout_reason"]
