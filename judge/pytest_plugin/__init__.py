"""Makes each scenario of a suite a pytest test.

Every pytest run in the environment loads this file, so it imports the rest only when it meets a suite.
"""

import re
import sys
from collections.abc import Generator
from difflib import get_close_matches
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest

_SUITE_NAME = re.compile(r"test_.*|(.*\.)?suite")
_COMMENT = re.compile(r"^(#.*|---)", re.MULTILINE)
_TOP_LEVEL_KEY = re.compile(r"""^["']?(\w+)["']?[ \t]*:""", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("judge", "scenario suites")
    group.addoption("--judge-repeats", type=int, metavar="N", help="How often to run each wording.")
    group.addoption(
        "--judge-store",
        metavar="PATH",
        help="Where judge calls are cached (default: .judge/judge.db in the rootdir).",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in (".yaml", ".yml"):
        return None
    named = _SUITE_NAME.fullmatch(file_path.stem) or parent.session.isinitpath(file_path)
    if not (named and _is_suite(file_path)):
        return None
    from judge.pytest_plugin.collectors import SuiteFile

    return SuiteFile.from_parent(parent, path=file_path)


def _is_suite(path: Path) -> bool:
    """Other tools' files have such names too. One misspelt key must give an error, not fewer tests."""
    try:
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError:
        return False
    keys = set(_TOP_LEVEL_KEY.findall(dedent(_COMMENT.sub("", text)).lower())) - {"agents"}
    wanted = {"agent", "scenarios"}
    return bool(wanted & keys) and all(get_close_matches(key, keys, cutoff=0.79) for key in wanted)


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    # A module that has a Suite has imported it. `isinstance` would load other libraries' lazy objects.
    kind = getattr(sys.modules.get("judge.running.suites.suite"), "Suite", None)
    if kind is None or name.startswith("_") or not issubclass(type(obj), kind):
        return None
    from judge.pytest_plugin.collectors import SuiteObject

    return SuiteObject.from_parent(collector, name=name, suite=obj)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if call.when == "call" and (found := getattr(item, "judge_scenario", None)):
        # xdist carries a report's plain attributes from its workers.
        report.judge_scenario = found
    return report


def pytest_terminal_summary(terminalreporter: Any) -> None:
    suites: dict[str, dict[int, str]] = {}
    notes: dict[str, set[str]] = {}
    for report in (it for reports in terminalreporter.stats.values() for it in reports):
        if found := getattr(report, "judge_scenario", None):
            suite, position, summary, its_notes = found
            suites.setdefault(suite, {})[position] = summary
            notes.setdefault(suite, set()).update(its_notes)
    for name, scenarios in sorted(suites.items()):
        terminalreporter.section(f"report card: {name}")
        terminalreporter.line(_card([text for _, text in sorted(scenarios.items())]))
        for note in sorted(notes[name]):
            terminalreporter.line(note, yellow=True)


def _card(scenarios: list[str]) -> str:
    from judge.reports.scenarios import ScenarioSummary
    from judge.views.terminal.card import card_view
    from judge.views.terminal.widgets import as_plain_text

    return as_plain_text(card_view(list(map(ScenarioSummary.model_validate_json, scenarios))))
