"""Why rows failed, in a few plain words each, so that equal failures can be counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from judge.common.text import one_line
from judge.core.result import Result
from judge.core.verdict import Verdict
from judge.reports.about import About

FORBIDDEN = "Something forbidden happened"
MAX_CAUSES = 100
MAX_EXAMPLES = 50
_TURN = re.compile(r"(?<=: )turn \d+ of \d+: ")
_EXPECTATION = re.compile(r"(.*?), (?:found|and) ", re.DOTALL)
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\[[^\[\]]*\]|-?\d[\d.]*)""")
# The first that is found in a check's expectation, less its values, names the cause.
_CHECKS = {
    r"expected (never|no call of) ": FORBIDDEN,
    r"^steps:": "The tool calls are not the expected ones",
    r"expected (\S+) to hold": r"The check \1 does not hold",
    r", so expected": "The reply claims something that the log does not show",
    r"^side_effects:.*expected nothing": "The log has an unexpected entry",
    r"^side_effects:.* in the log": "An expected log entry is missing",
    r"expected no ": "The reply holds text that it must not",
    r"expected the reply to be": "The reply is not the expected text",
    r" in the reply": "The reply lacks an expected text",
    r"expected the (\w+ )?number": "The reply lacks the expected number",
    r"expected .+@\S+ of at least": "Relevant results are missing or ranked low",
    r"JSON": "The reply is not the expected JSON",
    r"expected at most \S+ (\w+)": r"Too many \1",
}


class Cause(BaseModel, frozen=True, defer_build=True):
    name: str
    rows: int
    """A row with several causes counts under each."""
    example: str = ""
    """The commonest of its details, such as what a check expected."""


def failed_checks(result: Result) -> Iterator[tuple[str, str]]:
    """What each failed check expected: with its values, and without, as they differ by row."""
    if False not in result.marks.values():
        return
    for line in (_TURN.sub("", line, 1) for line in result.failures):
        if result.marks.get(line.partition(":")[0]) is False and (found := _EXPECTATION.match(line[:1000])):  # type: ignore[call-overload]
            yield found[1], _QUOTED.sub("...", found[1])


def causes_of(result: Result, about: About) -> dict[str, str]:
    """Each cause with its details. An unscored row has none, since nothing is known to be wrong."""
    if result.status not in ("failed", "incomplete"):
        return {}
    found = {FORBIDDEN: one_line(result.forbidden[0], 120)} if result.forbidden else {}
    if not result.run.completed:
        found["The run did not complete"] = one_line(result.run.error or result.run.status, 120)
    for exact, general in failed_checks(result):
        found.setdefault(_check_name(general), one_line(exact.partition(": ")[2], 120))
    for name, verdict in result.verdicts.items():
        if not verdict.passed and (verdict.score is not None or verdict.missed or not found):
            empty = verdict.score == 0 and not (result.run.output.strip() or verdict.claims)
            found |= dict.fromkeys(["The answer is empty"] if empty else _faults(name, verdict, about), "")
    return found


def _check_name(expectation: str) -> str:
    for pattern, name in _CHECKS.items():
        if found := re.search(pattern, expectation):
            return one_line(found.expand(name), 120)
    return one_line(expectation, 120)


def _faults(judge: str, verdict: Verdict, about: About) -> list[str]:
    rubric = next((it.rubric for it in about.judges if it.name == judge), None)
    criteria = {it.name: it for it in rubric.criteria} if rubric else {}
    names = list(verdict.missed)
    for name, grade in verdict.criteria.items():
        weighed = name in criteria and criteria[name].weight and grade.score is not None
        if weighed and ((grade.score or 0) < 0.5) == (criteria[name].weight > 0):
            names += [name] * (name not in names)
    # Where claims were checked, they say more than the criterion that they decide.
    if len(names) <= 1 and (weak := [claim for claim in verdict.claims if claim.score < 0.5]):
        missing = all(claim.of == "reference" for claim in weak)
        return ["A claim of the reference is missing" if missing else "A claim is not supported"]
    judge = one_line(judge, 60)
    return [f"Fails “{one_line(name, 60)}” of {judge}" for name in names] or [f"Scored too low on {judge}"]


class CauseTally:
    def __init__(self, about: About) -> None:
        self._about = about
        self._rows = Counter[str]()
        self._examples: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, result: Result) -> None:
        for name, example in causes_of(result, self._about).items():
            if name in self._rows or len(self._rows) < MAX_CAUSES:
                self._rows[name] += 1
                examples = self._examples[name]
                if example in examples or len(examples) < MAX_EXAMPLES:
                    examples[example] += 1

    def causes(self) -> list[Cause]:
        """The commonest first. Rows end in any order, so names settle a tie."""
        return [
            Cause(name=name, rows=self._rows[name], example=_example(self._examples[name]))
            for name in _commonest(self._rows)
        ]


def count_causes(results: Iterable[Result], about: About) -> list[Cause]:
    tally = CauseTally(about)
    for result in results:
        tally.add(result)
    return tally.causes()


def _example(examples: Counter[str]) -> str:
    return f"{'for example, ' if len(examples) > 1 else ''}{_commonest(examples)[0]}"


def _commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))
