"""No row is lost or counted twice, whatever happens to the files or the process."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import cli
from support.traces import agent_trace, append, export, span, tool_span
from support.watching import GOOD, Running, once, until

from judge import InputError, Report
from judge.watching import records
from judge.watching.following import Follower

FILE = Path("rows.jsonl")


def rows(first, last):
    """With no ids, so that only the place in the file keeps one from counting twice."""
    return [GOOD | {"input": f"q{number}"} for number in range(first, last)]


def inputs(report):
    return [result.case.input for result in Report.load(report.report, "judge.db")]


def saved_rows():
    with closing(sqlite3.connect("file:judge.db?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM results").fetchone()[0]


def test_each_run_reads_only_what_is_new():
    append(FILE, *rows(0, 3))
    assert [once().rows, once().rows] == [3, 3]
    append(FILE, *rows(3, 5), *rows(4, 5))
    assert inputs(once()) == ["q0", "q1", "q2", "q3", "q4", "q4"]


def test_a_half_written_line_waits_for_its_end():
    first, second = (json.dumps(row | {"output": "$15 é"}, ensure_ascii=False).encode() for row in rows(0, 2))
    cut = second.index("é".encode()) + 1
    FILE.write_bytes(b"\xef\xbb\xbf" + first + b"\r\n" + second[:cut])
    half = once()
    assert (half.rows, half.bad_records) == (1, 0) and "half-written" in half.notes[-1]
    with FILE.open("ab") as file:
        file.write(second[cut:])
    assert once().rows == 2
    with FILE.open("ab") as file:
        file.write(b"\n" + first + b"\n")
    assert (once().rows, once().bad_records) == (3, 0)


def renamed(to):
    return lambda: FILE.rename(to)


def copied():
    shutil.copy(FILE, "rows.jsonl.1")
    FILE.write_text("")


def compressed():
    Path("rows.jsonl.1.gz").write_bytes(gzip.compress(FILE.read_bytes()))
    FILE.unlink()


@pytest.mark.parametrize(
    "rotate",
    [
        renamed("rows.jsonl.1"),
        renamed("rows-2026-12-27T10-00-00.000.jsonl"),
        renamed("rows.old"),
        copied,
        compressed,
    ],
)
def test_a_rotated_file_is_finished_before_the_new_one(rotate):
    append("rows-other.jsonl", *rows(50, 51))
    append(FILE, *rows(0, 2))
    once()
    append(FILE, *rows(2, 4))
    rotate()
    append(FILE, *rows(4, 9))
    once()
    assert inputs(once()) == [f"q{number}" for number in range(9)]


def test_two_rotations_between_runs_and_one_from_before_the_watch():
    os.utime(append("rows.jsonl.9", *rows(50, 52)), (1, 1))
    append(FILE, *rows(0, 1))
    once()
    FILE.rename("rows.jsonl.2")
    append("rows.jsonl.1", *rows(1, 2))
    append(FILE, *rows(2, 3))
    assert inputs(once()) == ["q0", "q1", "q2"]


def test_a_file_that_is_replaced_by_a_longer_copy_or_by_other_rows():
    append(FILE, *rows(0, 2))
    once()
    Path(append("new", *rows(0, 3))).replace(FILE)
    assert once().rows == 3
    FILE.write_text("")
    append(FILE, *rows(3, 8))
    assert inputs(once()) == [f"q{number}" for number in range(8)]


def test_a_file_that_goes_before_it_is_read_is_reported():
    append(FILE, *rows(0, 600))
    once(limit=1, max_backlog=1)
    FILE.write_text("")
    report = once()
    assert report.rows == 500 and report.unread_bytes == sum(len(json.dumps(it)) + 1 for it in rows(500, 600))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["write", "half", "rename", "copy", "read", "restart"]), max_size=14))
def test_any_order_of_writing_rotating_and_restarting(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("logs") / "app.jsonl"
    path.touch()
    written, read, rest = 0, [], ""
    options = {"since": 0, "encoding": "utf-8", "once": False, "say": pytest.fail, "lost": lambda *_: None}
    follower = Follower(path, "[]", **options)
    for turn, step in enumerate([*steps, "write", "read"]):
        with path.open("a") as file:
            if step != "read" and step != "restart":
                line, written = json.dumps({"n": written}) + "\n", written + 1
                file.write(rest + (line[:3] if step == "half" else line))
                rest = line[3:] if step == "half" else ""
        if step == "rename":
            path.rename(f"{path}.{turn}")
        elif step == "copy":
            shutil.copy(path, f"{path}.{turn}")
            path.write_text("")
        elif step == "read":
            read += [found.values["n"] for found in follower.records()]
        elif step == "restart":
            follower = Follower(path, follower.cursors(), **options)
    assert sorted(read) == list(range(written))


def test_a_folder_of_any_formats():
    Path("logs/day 2").mkdir(parents=True)
    append("logs/a.jsonl", *rows(0, 2))
    Path("logs/day 2/b.json").write_text(json.dumps(rows(2, 4), indent=1))
    Path("logs/c.csv").write_text('input;output;steps\nq4;"$15;\nall in";[]\nragged\nq5;"$15')
    Path("logs/notes.txt").write_text("not rows")
    assert (once("logs").rows, once("logs").bad_records) == (5, 1)
    with Path("logs/c.csv").open("a") as file:
        file.write('";[]\n')
    Path("logs/day 2/b.json").write_text(json.dumps([*rows(2, 4), *rows(6, 7)], indent=1))
    Path("logs/d.jsonl.gz").write_bytes(gzip.compress(json.dumps(rows(7, 8)[0]).encode()))
    report = once("logs")
    assert (sorted(inputs(report)), report.passed, report.bad_records) == ([f"q{n}" for n in range(8)], 8, 1)


def test_a_json_array_under_any_name_and_blank_rows_of_a_spreadsheet():
    FILE.write_text(json.dumps(rows(0, 2), indent=1))
    Path("rows.csv").write_text("output,steps\n,\n$15,[]\n  \n")
    assert [(it.rows, it.passed, it.bad_records) for it in (once(), once("rows.csv"))] == [
        (2, 2, 0),
        (1, 1, 0),
    ]


def test_bad_records_are_counted_named_and_skipped(monkeypatch, capsys):
    monkeypatch.setattr(records, "MAX_ROW_CHARS", 5000)
    bad = [b"{oops", b"[1]", b"\xff\xfe", b'{"level": "info"}', b'{"resourceSpans": 5}', b"x" * 12_000]
    bad += [b'{"output": "a", "steps": "[\\"a"}', b'{"output":' + b"[" * 150 + b"]" * 150 + b"}"]
    good = json.dumps(GOOD | {"input": "cut \ud83d"}).encode()
    FILE.write_bytes(b"".join(good + b"\n" + line + b"\n\n" for line in bad))
    report = once(progress=True)
    assert (report.rows, report.passed, report.bad_records, once().bad_records) == (8, 8, 8, 8)
    said = capsys.readouterr().err
    assert "rows.jsonl, line 2: it is not valid JSON" in said and "--map output=COLUMN" in said


def test_a_row_or_a_trace_that_comes_again_counts_once():
    append(
        FILE, GOOD | {"id": 1}, GOOD | {"id": 1}, GOOD | {"id": 1, "input": "another"}, export(agent_trace(0))
    )
    once()
    append(FILE, GOOD | {"id": 1}, export(agent_trace(0)))
    assert (once().rows, once().repeated) == (3, 3)


def test_a_trace_waits_for_its_root_across_runs():
    *children, root = agent_trace(0)
    append(FILE, export(children), export([span(1, 1, None, "GET /health", {})]))
    early = once()
    assert (early.rows, early.waiting, early.other_traces, early.outcome) == (0, 1, 1, "inconclusive")
    append(FILE, export([root]), export(agent_trace(2)[:2]))
    assert (once().passed, once().waiting) == (1, 1)
    assert (once(max_wait=0).unscored, once().waiting) == (1, 0)


def test_a_span_that_comes_after_its_trace_was_graded_can_still_raise_an_alarm():
    append(FILE, export(agent_trace(0)))
    once()
    append(FILE, export([tool_span(0, "wipe", 7)]))
    report = once()
    assert (report.rows, [alarm.kind for alarm in report.alarms]) == (1, ["forbidden"])
    append(FILE, export([tool_span(0, "wipe", 7)]))
    assert once().alarm_count == 1


def test_a_small_backlog_holds_up_reading_and_loses_nothing():
    append(FILE, *(export([it]) for number in range(400) for it in agent_trace(number)))
    assert once(max_backlog=10).passed == 400


def test_a_file_is_followed_as_it_comes_grows_and_is_rotated():
    with Running(FILE, store="judge.db") as running:
        until(lambda: Path("judge.db-wal").exists())
        append(FILE, *rows(0, 2))
        until(lambda: saved_rows() == 2)
        with pytest.raises(InputError, match="already running"):
            once()
        append(FILE, *rows(2, 3))
        FILE.rename("rows.jsonl.1")
        append(FILE, *rows(3, 4))
        until(lambda: saved_rows() == 4)
    assert inputs(running.report) == ["q0", "q1", "q2", "q3"]


def test_a_killed_watch_carries_on():
    append(FILE, *rows(0, 1500))
    Path("checks.yaml").write_text("contains: $15")
    flags = ["watch", FILE, "--checks", "checks.yaml", "--store", "judge.db", "--max-backlog", "600"]
    once(name="makes the store", limit=1, max_backlog=1)
    with subprocess.Popen([sys.executable, "-m", "judge", *flags], stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: saved_rows() > 1)
        finally:
            process.kill()
    done = json.loads(cli(*flags, "--once", "--json").stdout)
    saved = [result.case.input for result in Report.load(done["report"], "judge.db")]
    assert (done["rows"], saved) == (1500, [f"q{number}" for number in range(1500)])


def test_old_rows_are_pruned_and_still_counted(monkeypatch):
    append(FILE, *rows(0, 3))
    once(keep_days=1)
    now = time.time
    for days, first in ((0.5, 3), (1.2, 4)):
        monkeypatch.setattr(time, "time", lambda days=days: now() + days * 86400)
        append(FILE, *rows(first, first + 1))
        report = once(keep_days=1)
    assert (report.rows, inputs(report)) == (5, ["q3", "q4"])
    assert cli("prune", "--keep", 0, "--store", shutil.copy("judge.db", "copy.db")).exit_code == 0
    append(FILE, *rows(5, 6))
    assert once(store="copy.db").passed >= 6
