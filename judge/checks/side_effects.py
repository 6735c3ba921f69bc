"""Checks of the log."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from judge.checks.finding import Finding, listed, quoted
from judge.checks.matching import described, fits, regex_of, search
from judge.core.case import Case
from judge.core.evidence import as_text
from judge.core.expectations import Match
from judge.core.run import LogEntry, Run

_NO_LOG = "no log was captured"


def check_log(case: Case, run: Run) -> Iterator[Finding]:
    expected = case.log or []
    closed = case.nothing_else or case.log == []
    if not expected and not closed:
        return
    if run.log is None:
        wanted = listed(list(map(described, expected))) if expected else "nothing"
        yield Finding(f"expected {wanted} in the log, and {_NO_LOG}", certain=False)
        return
    entries = _entries(run.log)
    accounted: set[int] = set()
    for pattern in (pattern for at, pattern in enumerate(expected) if pattern not in expected[:at]):
        times = expected.count(pattern)
        hits = [index for index, entry in enumerate(entries) if _matches(pattern, entry)]
        accounted.update(sorted(hits, key=accounted.__contains__)[:times])
        if len(hits) < times:
            often = f" {times} times" if times > 1 else ""
            yield Finding(f"expected {described(pattern)} in the log{often}, found {_shown(entries)}")
    if closed and (others := [entry for index, entry in enumerate(entries) if index not in accounted]):
        yield Finding(f"expected nothing{' else' if expected else ''} in the log, found {_shown(others)}")


def check_never(case: Case, run: Run, settled: bool) -> Iterator[Finding]:
    entries = _entries(run.log or []) if case.never else []
    for pattern in case.never:
        expected = f"expected never {described(pattern)}"
        if hits := [entry for entry in entries if _matches(pattern, entry)]:
            yield Finding(f"{expected}, found {_shown(hits)}", forbidden=True)
        elif run.log is None or not settled:
            why = _NO_LOG if run.log is None else "the log may not be whole"
            yield Finding(f"{expected}, and {why}", certain=False, forbidden=True)


def check_claims(case: Case, run: Run) -> Iterator[Finding]:
    entries = _entries(run.log or []) if case.claims else []
    for claim in case.claims:
        # A claim is one however it is capitalised.
        says = Match(text=claim.says, ignore_case=True) if isinstance(claim.says, str) else claim.says
        for said in regex_of(says).finditer(run.output):
            backing = _filled(claim.log, said)
            expected = f"the reply says {quoted(said[0])}, so expected {described(backing)} in the log"
            if run.log is None:
                yield Finding(f"{expected}, and {_NO_LOG}", certain=False)
            elif not any(_matches(backing, entry) for entry in entries):
                yield Finding(f"{expected}, found {_shown(entries)}")


def _filled(pattern: str | Match, said: re.Match[str]) -> str | Match:
    groups = {str(number): text for number, text in enumerate(said.groups(), 1)} | said.groupdict()

    def fill(value: Any, escape: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        spelt = {f"{{{name}}}": re.escape(text) if escape else text for name, text in groups.items() if text}
        return re.sub(r"\{\w+\}", lambda slot: spelt.get(slot[0], slot[0]), value)

    if isinstance(pattern, str):
        return str(fill(pattern))
    filled = {"text": fill(pattern.text), "regex": fill(pattern.regex, True), "fields": fill(pattern.fields)}
    return pattern.model_copy(update=filled)


def _entries(log: list[LogEntry]) -> list[LogEntry]:
    """One for each line or event."""
    entries: list[LogEntry] = []
    for entry in log:
        entries += [it for it in entry.splitlines() if it.strip()] if isinstance(entry, str) else [entry]
    return entries


def _matches(pattern: str | Match, entry: LogEntry) -> bool:
    event = _event(entry)
    if isinstance(pattern, Match) and pattern.fields:
        return fits(pattern.fields, event)
    # `refund-issued 1044` also finds {"event": "refund-issued", "order": 1044}.
    lines = [as_text(entry), *([" ".join(map(as_text, event.values()))] if event else [])]
    return any(search(pattern, line, in_log=True) for line in lines)


def _event(entry: LogEntry) -> dict[str, Any] | None:
    if isinstance(entry, dict):
        return entry
    if entry.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return dict(json.loads(entry))
    return None


def _shown(entries: list[LogEntry]) -> str:
    return listed([quoted(entry, 120) for entry in entries]) if entries else "an empty log"
