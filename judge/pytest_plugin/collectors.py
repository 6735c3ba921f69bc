"""The collectors of suites, and the test that runs one scenario."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from judge.common.errors import FatalError, JudgeError
from judge.common.text import harmless
from judge.core.case import Case
from judge.running.suites.suite import Suite
from judge.store.database import DEFAULT_PATH
from judge.views.wording.card import failure_lines


class SuiteFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            suite = Suite.load(self.path)
        except JudgeError as error:
            raise self.CollectError(harmless(error)) from None
        return _items(self, suite)


class SuiteObject(pytest.Collector):
    def __init__(self, *, suite: Suite, **node: Any) -> None:
        super().__init__(**node)
        self.suite = suite

    def collect(self) -> Iterator[pytest.Item]:
        return _items(self, self.suite)


def _items(parent: pytest.Collector, suite: Suite) -> Iterator[pytest.Item]:
    for position, case in enumerate(suite.scenarios):
        name = harmless(case.name).replace("\n", " ")
        yield Scenario.from_parent(parent, name=name, suite=suite, case=case, position=position)


class Scenario(pytest.Item):
    def __init__(self, *, suite: Suite, case: Case, position: int, **node: Any) -> None:
        super().__init__(**node)
        self.suite, self.case, self.position = suite, case, position
        self.judge_scenario: list[Any] | None = None
        self.extra_keyword_matches.update(case.tags)
        for tag in case.tags:
            self._mark(tag)

    def _mark(self, tag: str) -> None:
        known = [line.partition(":")[0].strip() for line in self.config.getini("markers")]
        # A marker that takes arguments, such as `skip`, does something, and a tag must not.
        if re.fullmatch(r"[^\W\d_][\w-]*", tag) and not any(it.startswith(f"{tag}(") for it in known):
            if tag not in known:
                self.config.addinivalue_line("markers", f"{tag}: a tag of a scenario")
            self.add_marker(tag)

    def runtest(self) -> None:
        store = self.config.getoption("judge_store")
        if not store and (self.suite.judge or self.suite.rubric or self.case.rubric):
            store = self.config.rootpath / DEFAULT_PATH
        repeats = self.config.getoption("judge_repeats")
        try:
            suite = self.suite if repeats is None else Suite(**dict(self.suite) | {"repeats": repeats})
            report = suite.only([self.case]).model_copy(update={"min_pass_rate": 1}).run(store=store)
        except JudgeError as error:
            if isinstance(error, FatalError):
                self.session.shouldfail = f"judge: {harmless(error)}"
            raise _NotPassed(harmless(error)) from None
        (summary,) = report.summary.scenarios
        notes = [harmless(note) for note in report.summary.notes if note not in report.about.notes]
        suite_id = self.parent and self.parent.nodeid
        self.judge_scenario = [suite_id, self.position, summary.model_dump_json(), notes]
        crashes = [result.run.traceback for result in report if result.run.traceback]
        # A report of one scenario would be mistaken for the whole suite's, as `last` or `last-good`.
        report.saved.delete()
        if report.gate != "passed":
            lines = list(failure_lines(summary)) or [report.summary.gate_reason]
            raise _NotPassed(harmless("\n".join([*lines, *crashes[:1]])))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, _NotPassed):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _NotPassed(AssertionError):
    pass
