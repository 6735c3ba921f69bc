import html
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import matplotlib
import pytest
from support import cli, echo_judge, scored, write_jsonl
from support.paging import made
from support.tuning import make_judge, make_rows

from judge import (
    Case,
    InputError,
    Judge,
    Report,
    Result,
    Run,
    ScriptedModel,
    Tuning,
    Verdict,
    calibrate,
    score_dataset,
)
from judge.cli import flags
from judge.reports.about import About
from judge.store.database import Store
from judge.store.results import SavedReport
from judge.views.wording.report import correction_text

SHOP = Path(__file__).parent.parent.parent / "examples" / "shop" / "suite.yaml"


def read(path="page.html"):
    """The words of a page."""
    body = re.search("<main>(.*)</main>", Path(path).read_text(encoding="utf-8"), re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def words(result):
    result.to_html("page.html")
    return read()


@pytest.fixture
def model(monkeypatch):
    """Stands behind every command, which is given rows.jsonl."""

    def reply(call):
        return {"reason": "r", "winner": "tie"} if "first-answer" in str(call.messages) else scored(0.9)

    scripted = ScriptedModel(reply)
    monkeypatch.setattr(flags, "judges", lambda _: [Judge("Good?", scripted)])
    write_jsonl("rows.jsonl", [row | {"output_a": "a", "output_b": "b"} for row in make_rows(200)])
    return scripted


COMMANDS = {
    "score": (["--labels", "random"], "of the rows pass. As judged, 200 of 200 rows passed"),
    "calibrate": (["--min-kappa", "0.5"], "Gate failed kappa is 0.000"),
    "probe": (["--sample", "3"], "probes fooled"),
    "pairwise": (["--map", "label="], "The judge cannot tell a from b"),
    "tune": (["--finish"], "No version replaces the starting rubric"),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_writes_a_page_that_opens_with_its_finding(model, command):
    more, finding = COMMANDS[command]
    cli(command, "rows.jsonl", "--rubric-text", "Good?", *more, "--html", "page.html")
    assert finding in read()[:400]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("place", ["missing/page.html", "rows.jsonl", ".", "-"])
def test_a_bad_destination_stops_a_command_before_any_call(model, command, place):
    before = Path("rows.jsonl").read_bytes()
    ran = cli(command, "rows.jsonl", "--rubric-text", "Good?", *COMMANDS[command][0], "--html", place)
    assert (ran.exit_code, len(model.calls), Path("rows.jsonl").read_bytes()) == (2, 0, before)
    assert place in ran.output


def test_a_page_of_a_search_does_not_spend_the_test_rows(model):
    cli("tune", "rows.jsonl", "--rubric-text", "Good?", "--html", "page.html")
    assert "leads on validation" in read()
    assert "not been finished" in cli("tune", "rows.jsonl", "--rubric-text", "Good?", "--report").output


def test_run_show_and_compare_write_pages():
    cli("run", SHOP, "--repeats", 2, "--name", "old")
    cli("run", SHOP, "--repeats", 2, "--agent", "shop:helper_v2", "--baseline", "old", "--html", "run.html")
    cli("show", "old", "--html", "show.html")
    cli("compare", "old", "--html", "compare.html")
    assert re.search("1 of 4 scenarios passed.*Report card.*Against the baseline", read("run.html"))
    assert "4 of 4 scenarios passed." in read("show.html")
    assert re.search(
        "3 scenarios passed before.*Your .15 refund is issued.*Do not worry", read("compare.html")
    )


def test_caveats_members_and_stages_are_shown():
    report = made("score")
    text, corrected = words(report), report.summary.corrected
    assert all(
        line in text for line in [correction_text(corrected), *corrected.warnings, *report.summary.notes]
    )
    assert "spread 0.00" in text
    assert "How many rows each stage" in words(made("stages"))
    assert "Cost and agreement" in words(made("cascade"))
    assert "with 2 rows unscored" in words(made("unscored"))
    assert "something forbidden happened in 4 runs" in words(made("run"))
    noted = made("calibrate").model_copy(update={"notes": ["Mind the gap."]})
    assert "Mind the gap." in words(noted)


@pytest.mark.parametrize("rows", [[("0.9", 1)], [("0.9", 1), ("0.1", 1)], [("none", 1), ("none", 0)]])
def test_a_calibration_with_undefined_figures_has_a_page(rows):
    report = calibrate(echo_judge(), [{"output": output, "label": label} for output, label in rows])
    assert words(report).startswith("These labels cannot show")


def test_a_tuning_page_shows_no_test_row():
    rows = make_rows(200)
    tuning = Tuning(make_judge(), rows)
    tuning.try_rubric("Is it good? Rudeness fails.")
    shown = re.findall(r"answer a(\d+)x", words(tuning.finish()))
    assert {tuning.split_of(int(number)) for number in shown} == {"train"}


def stopped_report(count, output):
    """Every tenth row fails, and the last did something forbidden."""
    store = Store(f"{count}.db")
    saved = SavedReport.create(
        store, None, About(kind="score", source="big", planned=count + 1).model_dump_json()
    )
    case, run = Case(input="q"), Run(output=output)
    for n in range(count):
        status, forbidden = "failed" if n % 10 == 9 else "passed", ["refund"] * (n == count - 1)
        verdicts = {"j": Verdict(score=1 - n / count / 2 if status == "failed" and not forbidden else 1)}
        result = Result(
            name=f"r{n}", status=status, forbidden=forbidden, verdicts=verdicts, case=case, run=run
        )
        saved.add(n, result, None)
    store.commit()
    return Report(saved)


def test_a_report_of_100_000_rows_is_small_keeps_the_worst_and_says_what_it_leaves_out():
    text = words(stopped_report(100_000, "An answer. " * 10))
    assert Path("page.html").stat().st_size < 10_000_000
    assert "90,000 of 100,000 rows passed before the job stopped" in text
    assert "holds 2,000 of 100,000. It leaves out 8,334 (failed), 89,666 (passed)" in text
    assert re.findall(r"(forbidden|failed) (r\d+)", text)[:2] == [
        ("forbidden", "r99999"),
        ("failed", "r99989"),
    ]


def test_long_rows_are_cut_and_neither_the_page_nor_the_memory_grows_with_them():
    report = stopped_report(1_000, "<" * 100_000)
    words(made("run"))
    tracemalloc.start()
    report.to_html("page.html")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert Path("page.html").stat().st_size < 10_000_000
    assert peak < 80_000_000
    assert "[92,000 more characters left out]" in read()


def test_controls_and_lone_surrogates_are_spelt_out():
    result = Result(name="a\u202eb", status="passed", case=Case(), run=Run(output="x\x00"))
    assert re.search(
        r"a\\u202eb.*x\\x00.*\\ud800",
        words(result.model_copy(update={"run": Run.model_construct(output="x\x00\ud800")})),
    )


def test_to_html_never_writes_over_the_store_or_changes_matplotlib():
    report = score_dataset([{"output": "1"}], echo_judge(), store="judge.db")
    with pytest.raises(InputError, match="never overwritten"):
        report.to_html("judge.db")
    plain = words(report), Path("page.html").read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert (words(report), Path("page.html").read_bytes()) == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_nothing_is_imported_for_pages_until_one_is_made():
    code = "import sys, judge.cli.score, judge.reports.report; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_page_imports_neither_other_features_nor_charts_that_it_lacks():
    script = (
        "import sys, judge\n"
        "judge.score_dataset([{'output': 'a', 'contains': 'a'}])[0].to_html('row.html')\n"
        "unused = ['matplotlib', 'judge.tuning', 'judge.ranking', 'judge.watching', 'judge.themes']\n"
        "assert not sys.modules.keys() & unused, sys.modules.keys() & unused"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
