"""Cuts a context, of text or of JSON records, into short lines that can each be read alone."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from judge.judging.embedded.claims.markup import blocks, plain
from judge.judging.embedded.claims.terms import sentences

LONGEST_LINE = 360
_LONGEST_HEADING = 120
_SHORT_VALUE = 80
_DEEPEST = 50
_LONGEST_LITERAL = 200_000

Flag = Literal["yes", "no", "unknown"]
_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|_")
_BARE_MINUTE = re.compile(r"(?<=\d):0\b")
# Some sources have a space before each comma and full stop.
_STRAY_SPACE = re.compile(r" (?=[,.;:)]\s|[.)]$|'s\b)|(?<=\() ")


@dataclass(frozen=True, slots=True)
class ContextLine:
    """A sentence, a row of a table, or some fields of a record. `passage` is its index in the context."""

    text: str
    passage: int
    under: int | None = None
    """The line that says what this one is about: its heading, or the first fields of its record."""


class Lines:
    def __init__(self, context: Sequence[str]) -> None:
        self.lines: list[ContextLine] = []
        self.flags: list[tuple[str, Flag]] = []
        """The fields of records that hold true, false or null."""
        self.has_records = False
        for self._passage, passage in enumerate(context):
            record = _record(passage)
            if record is None:
                self._read_text(passage, None)
            else:
                self.has_records = True
                self._read_value(record, "", None, 0)

    def _add(self, text: str, under: int | None, name: str = "") -> None:
        for first, last in sentences(text, LONGEST_LINE):
            self.lines.append(ContextLine(f"{name}{text[first:last]}", self._passage, under))

    def _read_text(self, text: str, under: int | None) -> None:
        heading, lead_in = under, None
        for block in blocks(text):
            body = block.named_cells if block.kind == "row" else plain(block.text.replace("``", '"'))
            body = _STRAY_SPACE.sub("", body.replace("''", '"'))
            if block.kind == "text":
                lead_in = None
            self._add(body, under if block.kind == "heading" else heading if lead_in is None else lead_in)
            if body and len(self.lines[-1].text) <= _LONGEST_HEADING:
                if block.kind == "heading":
                    heading, lead_in = len(self.lines) - 1, None
                elif body.endswith(":"):
                    lead_in = len(self.lines) - 1

    def _read_value(self, value: object, name: str, under: int | None, depth: int) -> None:
        """A record's short fields stay on one line, so that a value is read with the thing it belongs to."""
        label = f"{name[:_SHORT_VALUE]}: " if name else ""
        if isinstance(value, list | dict) and depth > _DEEPEST:
            self._add(str(value), under, label)
        elif isinstance(value, dict):
            named = [(_JOINT.sub(" ", str(key)), each) for key, each in value.items()]
            first = len(self.lines)
            self._add("; ".join(self._field(*it) for it in named if _is_short(it[1])), under, label)
            if depth and first < len(self.lines) and len(self.lines[first].text) <= _LONGEST_HEADING:
                under = first
            for key, each in named:
                if not _is_short(each):
                    self._read_value(each, key, under, depth + 1)
        elif isinstance(value, list) and not all(map(_is_short, value)):
            for each in value:
                self._read_value(each, name, under, depth + 1)
        elif isinstance(value, list):
            self._add(", ".join(map(str, value)) or "none", under, label)
        else:
            self._read_text(f"{label}{value}", under)

    def _field(self, name: str, value: object) -> str:
        if value is None or isinstance(value, bool) or value in ("yes", "no"):
            flag: Flag = "unknown" if value is None else "yes" if value in (True, "yes") else "no"
            self.flags.append((name, flag))
            return f"{name}: {flag}"
        return f"{name}: {_BARE_MINUTE.sub(':00', str(value))}"


def _record(passage: str) -> object:
    """JSON, JSON Lines, or a dict as Python prints it. None for anything else."""
    text = passage.strip().removeprefix("```json").removesuffix("```").strip()
    if not text.startswith(("{", "[")):
        return None
    for read in (json.loads, _json_lines, _literal):
        try:
            found = read(text)
            str(found)  # Raises on a number or a nesting that is too large to print.
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(found, dict | list):
            return found
    return None


def _json_lines(text: str) -> object:
    return [json.loads(line) for line in text.splitlines() if line.strip()]


def _literal(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text) if len(text) <= _LONGEST_LITERAL else None


def _is_short(value: object) -> bool:
    return not isinstance(value, dict | list) and len(str(value)) <= _SHORT_VALUE
