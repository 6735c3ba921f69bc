"""Which slices a result is in, for one column or kind of tag."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from judge.common.digest import digest
from judge.common.errors import InputError, suggest
from judge.common.formatted import from_formats
from judge.common.text import as_text
from judge.core.case import Case
from judge.core.result import Result
from judge.evidence.task import input_text
from judge.files.cells import blank, cell, encodable, structure
from judge.files.fields import find_column, folded
from judge.reports.about import About

NO_VALUE = "(none)"
MAX_VALUE_CHARACTERS = 200
_TAGS = ("tag", "tags")
_OF_RUNS = ("tags", "scenario", "input", "group", "status")
_NAMED_TAG = re.compile(r"([^:=]+)[:=](.+)")


class Slicer:
    """A row's column or dotted path. For a suite: `tags`, a field of the run, or KEY of tags `KEY:VALUE`."""

    def __init__(self, wanted: str, about: About) -> None:
        self.wanted, self._about = wanted, about
        self._is_suite = about.kind == "run"
        self.column = column_named(wanted, about.columns)
        self._is_tags = folded(self.column).endswith("tags") or folded(self.column) == "tag"
        self._found = self.column in about.columns

    def values(self, cells: str | None, result: str) -> list[str]:
        """From a row's cells and its result, as the JSON that is stored."""
        if self._is_suite:
            value = _of_run(self.wanted, Result.model_validate(json.loads(result)))
        else:
            value = cell(from_formats(json.loads(cells or "{}")), self.column)
        found = slice_names(value, split=self._is_tags and not self._is_suite)
        self._found = self._found or bool(found)
        return found or [NO_VALUE]

    def require_found(self, source: str) -> None:
        """After every row has been read."""
        if not self._found:
            raise no_column(self.wanted, source, _OF_RUNS if self._is_suite else self._about.columns)


def column_named(wanted: str, columns: list[str]) -> str:
    """As the file spells it, if it has it. `tag` and `tags` stand for each other."""
    names = (wanted, *_TAGS) if folded(wanted) in _TAGS else (wanted,)
    return next(filter(None, (find_column(it, columns) for it in names)), wanted)


def no_column(wanted: str, source: str, known: Iterable[str]) -> InputError:
    return InputError(f"--by: {source} has no values for {wanted!r}. {suggest(wanted, list(known)[:50])}")


def check_suite_columns(by: Iterable[str], cases: Iterable[Case]) -> None:
    """Before the first run, so that a misspelt one costs nothing."""
    keys = {key for case in cases for key, _ in _named_tags(case)}
    known = {*_TAGS, *_OF_RUNS, *keys}
    for wanted in by:
        if folded(wanted) not in map(folded, known) and not wanted.startswith("data."):
            raise no_column(wanted, "the suite", [*_OF_RUNS, *sorted(keys)])


def slice_names(value: Any, *, split: bool = False) -> list[str]:
    """A list puts a row in one slice for each item. With `split`, so does text such as `a, b`."""
    items = structure(value)
    if not isinstance(items, list):
        items = re.split(r"[,;|\n]", value) if split and isinstance(value, str) else [value]
    return list(dict.fromkeys(_name(item) for item in items if not blank(item)))


def _name(value: Any) -> str:
    # pandas turns a column of whole numbers into floats when one is missing.
    whole = isinstance(value, float) and value.is_integer()
    text = str(encodable(as_text(int(value) if whole else value))).strip()
    if len(text) > MAX_VALUE_CHARACTERS:
        return f"{text[:MAX_VALUE_CHARACTERS]}... {digest(text, 8)}"
    return text


def _named_tags(case: Case) -> Iterator[tuple[str, str]]:
    return ((it[1].strip(), it[2]) for it in map(_NAMED_TAG.fullmatch, case.tags) if it)


def _of_run(wanted: str, result: Result) -> Any:
    case = result.case
    if tagged := [value for key, value in _named_tags(case) if folded(key) == folded(wanted)]:
        return tagged
    if wanted.startswith("data."):
        return cell({"data": result.run.data}, wanted)
    fields: Mapping[str, Any] = {
        **dict.fromkeys(_TAGS, case.tags),
        "scenario": [result.name],
        "input": [input_text(case.input)],
        "group": case.group,
        "status": result.run.status,
    }
    return fields.get(folded(wanted))
