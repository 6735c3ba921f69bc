"""Reports as JSON, JUnit and Markdown files."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import cli, echo_judge, write_jsonl

from judge import Case, InputError, Judge, Report, ScriptedModel, compare, evaluate, score_dataset

TESTS = Path(__file__).parent.parent
SHOP = TESTS.parent / "examples" / "shop" / "suite.yaml"
SAMPLE = TESTS / "samples" / "report-v1.json"
ROWS = [
    {"id": "good", "output": "1", "team": "é", "group": "g"},
    {"id": "bad", "output": "0", "team": ["a", 1], "group": "g"},
    {"id": "unscored", "output": "?", "team": None},
    {"id": "crashed", "output": "", "error": "boom"},
]
MARKUP = [
    "</testcase>]]><b>&amp;",
    "a | b \\| c \\",
    "`` ``` [x](y) ![z](w)",
    "\x1b[2J\x00\n# title *it*",
    "@someone www.example.com",
]


def outcomes(path):
    suite = ElementTree.parse(path).find("testsuite")
    found = {case.get("name"): next((child.tag for child in case), "passed") for case in suite}
    tags = list(found.values())
    counts = [len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    assert [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")] == counts
    return found


def stopped_report():
    with pytest.raises(RuntimeError):
        score_dataset(ROWS, Judge("Score it.", ScriptedModel([{"reason": "", "score": 1}])), store="s.db")
    return Report.load(store="s.db")


def test_a_saved_report_is_whole():
    report = score_dataset(ROWS, echo_judge(), name="first", note="a note")
    report.save("a.json")
    loaded = Report.load("a.json")
    assert (loaded.about, loaded.summary, list(loaded)) == (report.about, report.summary, list(report))
    assert loaded.to_pandas().equals(report.to_pandas())
    loaded.save("copy")
    assert Path("copy").read_bytes() == Path("a.json").read_bytes()
    assert "boom" in cli("show", "copy", "crashed").stdout
    assert not Path(".judge").exists()


def test_a_stopped_report_stays_stopped_and_is_an_error_in_junit():
    report = stopped_report()
    report.save("a.json")
    assert (Report.load("a.json").finished, Report.load("a.json").summary) == (False, report.summary)
    cli("show", "a.json", "--junit", "j.xml")
    assert outcomes("j.xml") == {"good": "passed", "the whole job": "error"}


def test_the_first_format_still_loads():
    report = Report.load(SAMPLE)
    assert (report.gate, len(report), report.about.name) == ("failed", 4, "v2")
    assert report[2].marks == {"outcome": False, "steps": False, "side_effects": False}
    assert [change.name for change in compare(SAMPLE, SAMPLE).old_failures] == ["refund 1045"]


def test_loading_imports_nothing(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("named_in_report.py").write_text("check = bool\n")
    evaluate(str.strip, Case(input="a", checks=bool)).save("a.json")
    Path("a.json").write_text(Path("a.json").read_text().replace("builtins:bool", "named_in_report:check"))
    assert Report.load("a.json")[0].case.checks == ["named_in_report:check"]
    for command in (["show", "a.json", "1"], ["compare", "a.json", "a.json"], ["draft", "a.json", "1"]):
        assert cli(*command).exit_code == 0
    assert "named_in_report" not in sys.modules


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged, or is not a report"),
        (lambda text: "", "damaged, or is not a report"),
        (lambda text: "[" * 100_000, "damaged, or is not a report"),
        (lambda text: '[{"output": "a"}]', "is not a report. Make one with --save"),
        (lambda text: text.replace('"judge_report": 1', '"judge_report": 2'), "newer release"),
        (lambda text: text.replace('"planned"', '"plans"'), "damaged: about > planned"),
        (lambda text: json.dumps(json.loads(text) | {"results": []}), "do not add up"),
        (lambda text: text.replace('"source": "', '"source": "\\ud800'), "damaged"),
        (lambda text: text.replace('"min_repeat_rate"', '"min_repeat_rate": NaN, "was"'), "finite number"),
    ],
)
def test_a_bad_file_is_a_clear_error(damage, message):
    Path("a.json").write_text(damage(SAMPLE.read_text()))
    with pytest.raises(InputError, match=message):
        Report.load("a.json")


def test_a_file_that_an_editor_saved_again_still_loads():
    Path("a.json").write_text(
        json.dumps(json.loads(SAMPLE.read_text()), indent=4), "utf-8-sig", newline="\r\n"
    )
    assert list(Report.load("a.json")) == list(Report.load(SAMPLE))


@pytest.mark.parametrize(
    "flags",
    [
        ("--save", "absent/a.json"),
        ("--junit", "."),
        ("--junit", "-"),
        ("--markdown", "rows.jsonl"),
        ("--markdown", "-", "--json"),
        ("--save", "a.json", "--junit", "./a.json"),
        ("--save", "a.json", "--out", "a.json"),
        ("--save", "s.db", "--store", "s.db"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(flags):
    write_jsonl("rows.jsonl", [{"output": "a", "contains": "a"}])
    assert cli("score", "rows.jsonl", *flags).exit_code == 2
    assert [path.name for path in Path().iterdir()] == ["rows.jsonl"]


def test_score_and_run_write_all_three():
    write_jsonl("rows.jsonl", [{"id": "x", "output": "a", "contains": "b"}])
    files = ("--save", "a.json", "--junit", "j.xml", "--markdown", "s.md")
    assert cli("score", "rows.jsonl", *files).exit_code == 0
    assert (outcomes("j.xml"), Report.load("a.json")[0].name) == ({"x": "failure"}, "x")
    assert "expected 'b' in the reply" in Path("s.md").read_text()

    cli("run", SHOP, "--save", "a.json")
    done = cli("run", SHOP, "--agent", "shop:helper_v2", "--tags", "smoke", "--baseline", "a.json", *files)
    assert (done.exit_code, len(Report.load("a.json"))) == (1, 40)
    assert list(outcomes("j.xml").values()) == ["passed", "failure", "failure"]
    assert "| regression | `refund 1045` | passed 20/20 | failed: 0/20 passed |" in Path("s.md").read_text()
    assert cli("run", SHOP, "--baseline", "a.json", "--junit", "a.json").exit_code == 2


def test_what_has_no_answer_is_an_error_in_junit():
    score_dataset(ROWS, echo_judge()).save("new.json")
    cli("show", "new.json", "--junit", "j.xml")
    assert outcomes("j.xml") == {
        "good": "passed",
        "bad": "failure",
        "unscored": "error",
        "crashed": "failure",
    }

    score_dataset([row | {"output": "1"} for row in ROWS], echo_judge()).save("old.json")
    cli("compare", "old.json", "new.json", "--junit", "j.xml")
    assert outcomes("j.xml") == {
        "good": "passed",
        "bad": "failure",
        "unscored": "error",
        "crashed": "skipped",
    }

    evaluate(str.strip, Case(name="no log", input="a", contains="a", never="paid")).save("a.json")
    cli("show", "a.json", "--junit", "j.xml")
    assert outcomes("j.xml") == {"no log": "error"}

    score_dataset([{"id": "other", "output": "1"}], echo_judge()).save("other.json")
    cli("compare", "old.json", "other.json", "--junit", "j.xml")
    assert outcomes("j.xml")["the gate"] == "error"


def test_users_text_stays_text():
    def report(path, reply):
        def agent(_):
            return reply

        agent.instructions = f"```\n{reply}"
        evaluate(agent, [Case(name=it, input=it, contains="fine") for it in MARKUP], name=MARKUP[0]).save(
            path
        )

    report("old.json", "fine")
    report("new.json", "\n".join(MARKUP))
    for command in (["show", "new.json"], ["compare", "old.json", "new.json"]):
        text = cli(*command, "--junit", "j.xml", "--markdown", "-").stdout
        assert list(outcomes("j.xml").values()) == ["failure"] * len(MARKUP)
        assert MARKUP[0] in outcomes("j.xml")
        tokens = MarkdownIt().enable("table").parse(text)
        inline = [child for token in tokens for child in token.children or ()]
        assert {it.type for it in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
        assert "html_block" not in {token.type for token in tokens}
        code = {it.content for it in inline if it.type == "code_inline"}
        assert {*MARKUP[:3], MARKUP[4]} <= code
        assert not any(
            "example.com" in it.content or "title" in it.content for it in inline if it.type == "text"
        )


def test_the_step_summary_is_appended_to_and_other_files_are_replaced(monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(Path("step").resolve()))
    for name in ("step", "other.md"):
        Path(name).write_text("earlier")
        cli("show", SAMPLE, "--markdown", name)
    assert Path("other.md").read_text().startswith("## `v2`: failed")
    assert Path("step").read_text() == f"earlier\n{Path('other.md').read_text()}"


def test_instructions_come_back_exactly():
    def agent(text):
        return text

    evaluate(agent, Case(input="a", contains="a")).save("none.json")
    agent.instructions = "  Be [bold]brief[/].\r\n\tÜber" + " long" * 100 + "\n\n"
    evaluate(agent, Case(input="a", contains="a")).save("a.json")
    assert cli("show", "a.json", "--instructions").stdout_bytes == agent.instructions.encode()
    refused = cli("show", "none.json", "--instructions")
    assert (refused.exit_code, refused.stdout) == (2, "")
