"""A scenario's checks, applied to every recorded row."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from judge.common.errors import InputError, suggest
from judge.common.validation import validated
from judge.core.case import Case, is_conversation
from judge.files.cells import amount, blank, cell, structure
from judge.files.expected_tools import as_expected_call
from judge.files.fields import find_column
from judge.files.read import Record
from judge.loading.handwritten import read_yaml

Checks = str | Path | Mapping[str, Any] | Case
# A row's value for these is only a default, made from its columns of expected ids and tools.
_SET_BY_THE_CHECKS = {"retrieval", "steps"}
_ROW_ONLY_KEYS = {"name", "input", "inputs", "group"}
# For these keys a cell is one text, even if it looks like JSON.
_TEXT_KEYS = ("equals", "text", "regex")
_CALL_KEYS = {("steps",), ("steps", "calls"), ("never_calls",)}
_NUMBER_KEYS = {("number",), ("number", "value"), ("number", "tolerance")} | {
    (key,) for key in ("max_length", "max_words", "max_cost_usd", "max_seconds", "min_score")
}


class RowChecks:
    """`{column: NAME}` in place of a value takes it from each row, and a blank cell leaves that key out."""

    def __init__(self, checks: Checks, columns: list[str] | None, source: str) -> None:
        """With no `columns`, as in a stream, each that the checks name is taken as it is spelt."""
        self._source = source
        self._origin, self._context = "checks", {"folder": Path()}
        if isinstance(checks, str | Path):
            self._origin, self._context = str(checks), {"folder": Path(checks).parent}
            checks = read_yaml(Path(checks))
        self._template: Any = dict(checks) if isinstance(checks, Mapping) else checks
        self._used: dict[str, str] = {}
        for wanted in _columns(self._template):
            if (column := wanted if columns is None else find_column(wanted, columns)) is None:
                raise InputError(
                    f"{self._origin}: {source} has no column {wanted!r}. {suggest(wanted, columns or ())}"
                )
            self._used[wanted] = column
        self._fixed = None if self._used else self._fields(self._template, self._origin)

    def applied(self, case: Case, record: Record) -> Case:
        """A row never loosens a check of the reply. For any other key, the row's own value wins."""
        if (checks := self._fixed) is None:
            filled = _filled(self._template, partial(self._cell, record)) or {}
            checks = self._fields(filled, f"{self._origin}, for {self._source}, {record.place}")
        own = {key: getattr(case, key) for key in case.model_fields_set & checks.keys() - _SET_BY_THE_CHECKS}
        for key in own.keys() & {"contains", "not_contains"}:
            own[key] = own[key] + checks[key]
        for key in own.keys() & {"max_seconds", "max_cost_usd"}:
            own[key] = min(limit for limit in (own[key], checks[key]) if limit is not None)
        if checks.get("valid_json"):
            own.pop("valid_json", None)
        return case.model_copy(update=checks | own)

    def _cell(self, record: Record, wanted: str, keys: tuple[str, ...]) -> Any:
        if blank(found := cell(record.values, column := self._used[wanted])):
            return None
        try:
            if keys and keys[-1] in _TEXT_KEYS:
                return found
            if keys in _CALL_KEYS and isinstance(calls := structure(found), list):
                return list(map(as_expected_call, calls))
            return amount(structure(found)) if keys in _NUMBER_KEYS else structure(found)
        except InputError as error:
            raise InputError(f"{self._source}, {record.place}, column {column!r}: {error}") from None

    def _fields(self, data: Any, origin: str) -> dict[str, Any]:
        checks = data if isinstance(data, Case) else validated(Case, data, origin, self._context)
        if is_conversation(checks):
            raise InputError(f"{self._origin}: `turns` and `user` are for a live agent. Use them in a suite.")
        if checks.rubric:
            raise InputError(
                f"{self._origin} holds checks only. Give the rubric with --rubric, or as a Judge."
            )
        return {key: getattr(checks, key) for key in checks.model_fields_set - _ROW_ONLY_KEYS}


def _names_column(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["column"] and isinstance(value["column"], str)


def _columns(value: Any) -> Iterator[str]:
    if _names_column(value):
        yield value["column"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _columns(item)


def _filled(value: Any, read: Callable[[str, tuple[str, ...]], Any], keys: tuple[str, ...] = ()) -> Any:
    """None where a blank cell leaves nothing to expect. `keys` lead from the top to `value`."""
    if _names_column(value):
        return read(value["column"], keys)
    if isinstance(value, list):
        items = [item for item in (_filled(item, read, keys) for item in value) if item is not None]
        return items if items or not value else None
    if isinstance(value, dict):
        filled = {name: _filled(item, read, (*keys, name)) for name, item in value.items()}
        lacking = {name for name, item in filled.items() if item is None and value[name] is not None}
        return None if lacking and keys else {name: filled[name] for name in filled if name not in lacking}
    return value
