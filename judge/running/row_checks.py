"""A scenario's checks, applied to every recorded row."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from judge.core.case import Case
from judge.core.errors import InputError, suggest
from judge.core.spec import read_yaml, validated
from judge.files.cells import blank, cell, structure
from judge.files.read import Record

Checks = str | Path | Mapping[str, Any] | Case
_OF_THE_ROW = {"name", "input", "inputs", "group"}
# For these keys a cell is one text, even if it looks like JSON.
_TEXT_KEYS = ("equals", "text", "regex")


class RowChecks:
    """`{column: NAME}` in place of a value takes it from each row, and a blank cell leaves that key out."""

    def __init__(self, checks: Checks, columns: list[str], source: str) -> None:
        self._source = source
        self._origin, self._context = "checks", {"folder": Path()}
        if isinstance(checks, str | Path):
            self._origin, self._context = str(checks), {"folder": Path(checks).parent}
            checks = read_yaml(Path(checks))
        self._template: Any = dict(checks) if isinstance(checks, Mapping) else checks
        used = list(_columns(self._template))
        for column in used:
            if column not in columns and column.partition(".")[0] not in columns:
                raise InputError(
                    f"{self._origin}: {source} has no column {column!r}. {suggest(column, columns)}"
                )
        self._fixed = None
        if not used:
            self._fixed = checks if isinstance(checks, Case) else self._case(self._template, self._origin)

    def applied(self, case: Case, record: Record) -> Case:
        """Lists of checks add to the row's own. Otherwise, what the row says comes first."""
        checks = self._fixed or self._case(
            _filled(self._template, record.values) or {},
            f"{self._origin}, for {self._source}, {record.place}",
        )
        if checks.rubric:
            raise InputError(
                f"{self._origin} holds checks only. Give the rubric with --rubric, or as a Judge."
            )
        added = {key: getattr(checks, key) for key in checks.model_fields_set - _OF_THE_ROW}
        own = {key: getattr(case, key) for key in case.model_fields_set & added.keys()}
        if "contains" in own:
            own["contains"] = case.contains + checks.contains
        return case.model_copy(update=added | own)

    def _case(self, data: Any, origin: str) -> Case:
        return validated(Case, data, origin, self._context)


def _is_slot(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["column"] and isinstance(value["column"], str)


def _columns(value: Any) -> Iterator[str]:
    if _is_slot(value):
        yield value["column"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _columns(item)


def _filled(value: Any, cells: dict[str, Any], key: str = "", top: bool = True) -> Any:
    """None where a blank cell leaves nothing to expect."""
    if _is_slot(value):
        found = cell(cells, value["column"])
        return None if blank(found) else found if key in _TEXT_KEYS else structure(found)
    if isinstance(value, list):
        items = [item for item in (_filled(item, cells, key, False) for item in value) if item is not None]
        return items if items or not value else None
    if isinstance(value, dict):
        filled = {name: _filled(item, cells, name, False) for name, item in value.items()}
        lacking = {name for name, item in filled.items() if item is None and value[name] is not None}
        return None if lacking and not top else {name: filled[name] for name in filled if name not in lacking}
    return value
