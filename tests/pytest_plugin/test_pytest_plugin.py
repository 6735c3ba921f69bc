"""Suites as tests in a user's own pytest run."""

import shutil
from pathlib import Path
from textwrap import indent

import pytest

from judge import InputError, Report

SHOP = Path(__file__).parent.parent.parent / "examples" / "shop"
SMALL = "agent: string:capwords\nscenarios:\n  - {name: caps, input: a, equals: A}\n"


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "judge", "--strict-markers", *arguments)


@pytest.fixture
def shop_v2(pytester):
    shutil.copy(SHOP / "shop.py", pytester.path)
    Path("suite.yaml").write_text((SHOP / "suite.yaml").read_text().replace(":helper", ":helper_v2"))


@pytest.mark.parametrize("arguments", [(), ("-p", "xdist", "-n", "2")], ids=["alone", "xdist"])
def test_each_scenario_is_a_test_and_the_card_is_printed(run, shop_v2, arguments):
    done = run(*arguments)
    done.assert_outcomes(passed=1, failed=3)
    done.stdout.fnmatch_lines(
        ["  side_effects: expected 'refund-issued 1045' in the log, found an empty log"]
    )
    done.stdout.fnmatch_lines(
        [
            "*report card: suite.yaml*",
            "track 1042 * ok * ok * ok * 10/10",
            "refund 1045 * NO * NO * NO * 0/10 * FAILED",
            "refund 1044* NO * NO * ok * 0/10 * FAILED",
        ]
    )
    done.stdout.no_fnmatch_line("*.py:*")
    assert not Path(".judge").exists()


def test_tags_are_keywords_and_markers(run, shop_v2):
    run("-k", "smoke and not 1045").assert_outcomes(passed=1, deselected=3)
    done = run("-m", "refunds", "--judge-repeats", "2")
    done.assert_outcomes(failed=2, deselected=2)
    done.stdout.fnmatch_lines(["failed: 0 of 2 runs passed for *"])


def test_only_suites_are_collected(run):
    for name in ("test_a.yaml", "b.suite.yml", "suite.yaml", "named.yaml"):
        Path(name).write_text(SMALL)
    Path("test_b.yaml").write_text(f"# pasted\n{indent(SMALL, '    ')}", "utf-8-sig", newline="\r\n")
    Path("test_load.yaml").write_text("config: {}\nscenarios: [{flow: []}]\n")
    Path("test_crew.yaml").write_text("agents: []\nscenarios: []\n")
    Path("test_api.yaml").write_bytes(b"stages: !include \xff")
    run().assert_outcomes(passed=4)
    run("named.yaml::caps").assert_outcomes(passed=1)


def test_a_mistake_in_a_suite_is_an_error_with_no_traceback(run):
    Path("test_a.yaml").write_text(SMALL.replace("scenarios", "senarios"))
    done = run()
    done.assert_outcomes(errors=1)
    done.stdout.fnmatch_lines(["*unknown key 'senarios'. Did you mean 'scenarios'?"])
    done.stdout.no_fnmatch_line("*.py:*")


def test_a_python_suite_passes_only_what_passed(run, pytester):
    pytester.makepyfile(
        """
        from judge import Case, Suite

        suite = _hidden = Suite(
            agent=str.strip,
            min_pass_rate=0,
            scenarios=[
                Case(name="good", input="a", contains="a"),
                Case(name="bad", input="a", contains="b", tags=["skip", "xfail", "two words"]),
                Case(name="unsure", input="a", contains="a", never="paid"),
            ],
        )
        """
    )
    done = run("-v")
    done.assert_outcomes(passed=1, failed=2)
    done.stdout.fnmatch_lines(["*::suite::good PASSED*", "inconclusive: *"])


def test_a_fatal_error_stops_the_session(run, pytester):
    pytester.makepyfile(
        """
        from judge import Case, Judge, ScriptedModel, Suite

        cases = [Case(input="a"), Case(input="b")]
        suite = Suite(agent=str.strip, scenarios=cases, judge=Judge("Score it.", ScriptedModel([])))
        """
    )
    run().assert_outcomes(failed=1)


def test_judge_calls_are_cached(run, provider):
    Path("suite.yaml").write_text(f"{SMALL}rubric: Score it.\nmodel: openai/fake\napi_base: {provider.url}\n")
    for _ in range(2):
        run().assert_outcomes(passed=1)
    assert (provider.count, Path(".judge/judge.db").exists()) == (1, True)
    assert Path(".judge/.gitignore").read_text() == "*\n"
    with pytest.raises(InputError, match="no report 'last'"):
        Report.load("last")


def test_a_crash_shows_where_it_was_and_a_slip_is_noted(run, pytester):
    pytester.makepyfile(
        """
        from judge import Case, Suite

        def agent(question):
            return {"a": "b"}[question]

        cases = [Case(input="a", contains="b", reference="c"), Case(input="z", contains="b")]
        suite = Suite(agent=agent, scenarios=cases)
        """
    )
    run().stdout.fnmatch_lines(
        ["*line 4, in agent", "*report card*", "A `reference` is read only by a judge*"]
    )


def test_a_run_with_no_suite_imports_nothing_else(run, pytester):
    Path("test_other.yaml").write_text("stages: []\n")
    pytester.makepyfile(
        """
        import sys

        def test_modules():
            ours = {name for name in sys.modules if name.partition(".")[0] in ("judge", "pydantic", "yaml")}
            assert ours == {"judge", "judge.core", "judge.core.viewing", "judge.pytest_plugin"}
        """
    )
    run().assert_outcomes(passed=1)
