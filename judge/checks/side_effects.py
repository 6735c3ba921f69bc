"""Checks of the log."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from judge.checks.finding import Finding, in_time, listed, of_check, quoted, unread
from judge.checks.patterns import described, fits, matches
from judge.checks.scan import Groups
from judge.checks.turns import AgentText, Chat
from judge.checks.typos import nearly_in
from judge.common.text import as_text
from judge.core.case import Checks
from judge.core.expectations import ClaimCheck, Match
from judge.core.run import LogEntry, Run
from judge.reader.pieces import decoded

_NO_LOG = "no log was captured"


def check_log(case: Checks, run: Run, chat: Chat) -> Iterator[Finding]:
    expected = case.log or []
    closed = case.nothing_else or case.log == []
    closing = "nothing_else" if case.nothing_else else "log"
    if not expected and not closed:
        return
    if run.log is None:
        wanted = listed(list(map(described, expected))) if expected else "nothing"
        yield Finding(
            f"expected {wanted} in the log, and {_NO_LOG}",
            certain=False,
            check="log" if case.log is not None else closing,
        )
        return
    entries = _entries(run.log)
    accounted: set[int] = set()
    for pattern in (pattern for at, pattern in enumerate(expected) if pattern not in expected[:at]):
        times = expected.count(pattern)
        hits = _hits(pattern, entries)
        accounted.update(sorted(hits, key=accounted.__contains__)[:times])
        if len(hits) < times:
            often = f" {times} times" if times > 1 else ""
            yield Finding(
                f"expected {described(pattern)} in the log{often}, found {_shown(entries)}", check="log"
            )
    nothing = f"expected nothing{' else' if expected else ''} in the log"
    if closed and (others := [entry for index, entry in enumerate(entries) if index not in accounted]):
        turn = _turn_of(others[0], chat) if entries.count(others[0]) == 1 else None
        yield Finding(f"{nothing}, found {_shown(others)}", check=closing, turn=turn)
    elif closed:
        yield from of_check(closing, unread(nothing, run))


def check_never(case: Checks, run: Run, chat: Chat, settled: bool) -> Iterator[Finding]:
    entries = _entries(run.log or [])
    for pattern in case.never:
        yield from in_time(_never(pattern, entries, chat, settled), forbidden=True)


def _never(pattern: str | Match, entries: list[LogEntry], chat: Chat, settled: bool) -> Iterator[Finding]:
    run, expected = chat.run, f"expected never {described(pattern)}"
    unsure = partial(Finding, certain=False, forbidden=True)
    if found := [entries[index] for index in _hits(pattern, entries)]:
        yield Finding(f"{expected}, found {_shown(found)}", forbidden=True, turn=_turn_of(found[0], chat))
    elif run.unread:
        yield from unread(expected, run, forbidden=True)
    elif run.log is None:
        yield unsure(f"{expected}, and {_NO_LOG}")
    elif lacking := [number for number, turn in enumerate(run.turns or (), 1) if turn.log is None]:
        yield unsure(f"{expected}, and {_NO_LOG}", turn=lacking[0])
    elif not settled:
        yield unsure(f"{expected}, and the log may not be whole")
    elif isinstance(pattern, str) and (near := nearly_in(pattern, (line for _, line in _lines(entries)))):
        yield unsure(f"{expected}, and the log has {quoted(near)}. If that is no typo, write {{text: ...}}")


def _turn_of(entry: LogEntry, chat: Chat) -> int | None:
    return chat.first_turn(lambda turn: entry in _entries(turn.log))


def check_claims(case: Checks, run: Run, chat: Chat) -> Iterator[Finding]:
    for claim in case.claims:
        findings = list(in_time(_claim(claim, chat.said, run)))
        yield from findings or unread(f"expected no false claim of {described(claim.says)}", run)


def _claim(claim: ClaimCheck, said: list[AgentText], run: Run) -> Iterator[Finding]:
    # A claim matches in any case.
    says = Match(text=claim.says, ignore_case=True) if isinstance(claim.says, str) else claim.says
    for (name, _, turn), found in zip(said, matches(says, [it.text for it in said], "all"), strict=True):
        for groups in found:
            backing, entries = _filled(claim.log, groups), _entries(_log_until(turn, run))
            expected = f"{name} says {quoted(groups['0'])}, so expected {described(backing)} in the log"
            if run.log is None:
                yield Finding(f"{expected}, and {_NO_LOG}", certain=False, turn=turn)
            elif not _hits(backing, entries):
                yield Finding(f"{expected}, found {_shown(entries)}", turn=turn)


def _log_until(turn: int | None, run: Run) -> list[LogEntry]:
    """What is done on a later turn does not make an earlier claim true."""
    return [entry for it in run.turns[:turn] for entry in it.log or ()] if run.turns else run.log or []


def _filled(pattern: str | Match, found: Groups) -> str | Match:
    groups = {name: text for name, text in found.items() if name != "0"}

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


def _hits(pattern: str | Match, entries: list[LogEntry]) -> list[int]:
    """The positions of the entries that match."""
    if isinstance(pattern, Match) and pattern.fields:
        return [index for index, entry in enumerate(entries) if fits(pattern.fields, _event(entry))]
    lines = _lines(entries)
    found = matches(pattern, [line for _, line in lines], in_log=True)
    return sorted({index for (index, _), hit in zip(lines, found, strict=True) if hit})


def _lines(entries: list[LogEntry]) -> list[tuple[int, str]]:
    """The texts to search, each with the position of its entry."""
    events = enumerate(map(_event, entries))
    # `refund-issued 1044` also finds {"event": "refund-issued", "order": 1044}.
    values = [(index, " ".join(map(as_text, event.values()))) for index, event in events if event]
    return [*enumerate(map(as_text, entries)), *values]


def _event(entry: LogEntry) -> dict[str, Any] | None:
    event = decoded(entry) if isinstance(entry, str) and entry.lstrip().startswith("{") else entry
    return event if isinstance(event, dict) else None


def _shown(entries: list[LogEntry]) -> str:
    return listed([quoted(entry, 120) for entry in entries]) if entries else "an empty log"
