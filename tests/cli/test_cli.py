import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import answer_in, cli, read_csv, scored, write_jsonl

import judge
from judge.cli import main


@pytest.fixture
def score(provider):
    """`judge score`, on a server that gives each answer the score that it starts with."""

    def reply(body):
        first = answer_in(body["messages"]).split()[0]
        return scored(float(first), f"says {answer_in(body['messages'])}") if first[0].isdigit() else "prose"

    def run(outputs, *flags):
        write_jsonl("in.jsonl", [{"id": f"r{n}", "Answer": text} for n, text in enumerate(outputs, 1)])
        model = ["--model", "openai/fake", "--api-base", provider.url]
        return cli("score", "in.jsonl", "--rubric-text", "Score it.", *model, *flags)

    provider.decide = reply
    return run


def test_the_summary_reads_at_a_glance(score):
    result = score(["1", "0.9", "0.2 is low"], "--out", "out.csv", "--price", "1,10")
    assert result.exit_code == 0
    assert "'Answer' as output" in result.stderr.splitlines()[1]
    for expected in (
        "2 passed, 1 failed",
        "66.7% (20.8% to 93.9%)",
        "2 at 0.9-1.0",
        "says 0.2 is low",
        "$0.0009",
    ):
        assert expected in result.stdout
    assert [row["judge_score"] for row in read_csv("out.csv")] == ["1.0", "0.9", "0.2"]


def test_json_is_one_object_and_nothing_else(score):
    printed = json.loads(score(["1", "0", "x"], "--json").stdout)
    counts = [printed[key] for key in ("rows", "passed", "failed", "incomplete", "unscored")]
    assert (counts, printed["cost_usd"], printed["gate"]) == ([3, 1, 1, 0, 1], None, None)
    assert set(printed["pass_rate"]) == {"value", "low", "high"}
    assert json.loads(cli("show", printed["report"], "--json").stdout) == printed


@pytest.mark.parametrize(
    ("outputs", "flags", "code"),
    [
        (["1", "0"], [], 0),
        (["1", "x"], [], 3),
        (["1", "0"], ["--min-pass-rate", 0.5], 0),
        (["1", "x"], ["--min-pass-rate", 0.5], 0),
        (["1", "0"], ["--min-pass-rate", 0.6], 1),
        (["1", "x"], ["--min-pass-rate", 0.6], 3),
        (["0.5"], ["--min-pass-rate", 1, "--min-score", "rubric=0.5"], 0),
        (["1"], ["--min-score", "70"], 2),
        (["1"], ["--min-score", "other=0.5"], 2),
        (["1"], ["--max-cost", 1], 2),
        (["1"], ["--price", "cheap"], 2),
        (["1"], ["--map", "output"], 2),
        (["1"], ["--out", "no/such/folder.csv"], 2),
        ([], [], 2),
    ],
)
def test_exit_codes(score, provider, outputs, flags, code):
    result = score(outputs, *flags)
    assert result.exit_code == code
    assert "Traceback" not in result.output
    assert code != 2 or provider.count == 0


def test_a_misspelt_rubric_suggests_the_right_one():
    result = cli("score", "starter", "--rubric", "corectness")
    assert (result.exit_code, "Did you mean 'correctness'?" in result.stderr) == (2, True)


def test_users_text_prints_harmlessly(score):
    text = "0 [bold]x[/nope] :smile: \x1b]0;title\x07 \u202e {0} %s"
    for result in (score([text]), cli("show", "last", "r1")):
        assert "[bold]x[/nope] :smile:" in result.stdout
        assert "\\x1b" in result.stdout
        assert not {"\x1b", "\x07", "\u202e"} & set(result.output)


def test_a_row_shows_with_its_prompt_and_every_attempt(score, provider):
    provider.queue += ["prose"]
    score(["0.5"], "--name", "nightly")
    shown = cli("show", "nightly", "r1").stdout
    for expected in ("Score it.", "I would give this answer full marks.", "attempt 2", "100 tokens in"):
        assert expected in shown
    (row,) = json.loads(cli("show", "1", "1", "--json").stdout)["results"]
    assert [bool(attempt["error"]) for attempt in row["calls"][0]["attempts"]] == [True, False]
    assert cli("show", "nightly", "r9").exit_code == cli("show", "daily").exit_code == 2


def test_reports_are_listed_newest_first(score):
    assert "no reports" in cli("reports").stdout
    assert not Path(".judge").exists()
    score(["1"], "--name", "old")
    score(["0"], "--name", "new")
    assert [it["name"] for it in json.loads(cli("reports", "--json").stdout)["reports"]] == ["new", "old"]
    assert "1/1" in cli("reports").stdout.splitlines()[2]


def test_a_printed_rubric_loads_as_it_was():
    assert "groundedness" in cli("rubrics").stdout
    Path("mine.yaml").write_text(cli("rubrics", "tone").stdout)
    assert judge.Rubric.load("mine.yaml") == judge.Rubric.load("tone")


def test_importing_and_help_do_no_work():
    script = """
import os, sys
before = dict(os.environ)
sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(9))
import judge, judge.cli
light = set(sys.modules)
[getattr(judge, name) for name in judge.__all__]
heavy = {"litellm", "instructor", "pandas", "numpy", "scipy", "sklearn", "ctranslate2", "aiohttp"}
print(sorted(light & {"pydantic", "rich"}), sorted(heavy & set(sys.modules)))
print(before == os.environ, os.listdir())
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed == "[] []\nTrue []\n"


def test_the_shell_completes_commands_and_flags():
    def complete(*words):
        asked = {
            "_JUDGE_COMPLETE": "bash_complete",
            "COMP_WORDS": " ".join(words),
            "COMP_CWORD": str(len(words) - 1),
        }
        return CliRunner().invoke(main, prog_name="judge", env=asked).stdout.split()

    assert complete("judge", "cal") == ["plain,calibrate"]
    assert complete("judge", "score", "--dry") == ["plain,--dry-run"]


def test_a_report_with_a_dot_in_its_name_and_a_dataset_work_where_a_file_does():
    Path("checks.yaml").write_text("contains: never said")
    for name in ("v1.0", "v1.1"):
        cli("score", "starter", "--checks", "checks.yaml", "--name", name)
    ranked = json.loads(cli("rank", "v1.0", "v1.1", "--json").stdout)["ranking"]
    assert [it["system"] for it in ranked] == ["v1.0", "v1.1"]
    assert "has no `system` column" in cli("rank", "starter").stderr
    assert cli("draft", "starter", 1).exit_code == 0
    assert "There is no report 'v2'" in cli("rank", "v1.0", "v2").stderr
