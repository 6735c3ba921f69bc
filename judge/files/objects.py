"""Rows that are objects already: JSON Lines, JSON and YAML documents, and data in memory."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from judge.common.errors import InputError
from judge.files.cells import TOO_DEEP, json_value
from judge.files.fields import field_of
from judge.files.formats import MAX_DOCUMENT_CHARS, MAX_ROW_CHARS, TOO_LONG, ReadState, Rows
from judge.files.grid import refuse_repeats
from judge.files.promptfoo_config import is_config, tests_in
from judge.files.results.detect import tool_rows
from judge.loading.handwritten import MAX_DEPTH

_BETWEEN_VALUES = re.compile(r"\s*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = next(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        raise InputError(f"the key {key!r} is given twice. Keep one.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=lambda name: json_value(float(name)))


def _problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
    if isinstance(error, RecursionError):
        return TOO_DEEP
    return str(error) if isinstance(error, InputError) else "a number has too many digits. Put it in quotes."


def json_lines(lines: Iterable[str], name: str, reading: ReadState) -> Rows:
    for count, line in enumerate(lines, 1):
        if not (text := line.strip().removeprefix("\ufeff")):
            continue
        try:
            row = _DECODER.decode(text)
            if text.count("[") + text.count("{") > MAX_DEPTH:
                row = json_value(row)
        except (ValueError, RecursionError) as error:
            fix = " Each line must hold one whole object." if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{name}, line {count}: {_problem(error)}{fix}") from None
        if results := tool_rows(row, name, reading):
            yield from checked(results, name, f"line {count}, result")
        else:
            yield f"line {count}", row


def whole_text(lines: Iterable[str], name: str, limit: int = MAX_DOCUMENT_CHARS) -> str:
    parts, size = [], 0
    for line in lines:
        if (size := size + len(line)) > limit:
            raise InputError(f"{name} is over the limit of {limit:,} characters. Save it as JSON Lines.")
        parts.append(line)
    return "".join(parts)


def json_document(text: str, name: str, reading: ReadState) -> Rows:
    """One JSON value that holds the rows, or several in a row, as `jq` prints them."""
    values, at = [], 0
    try:
        while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
            value, at = _DECODER.raw_decode(text, gap.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{name}{line}: {_problem(error)}") from None
    return document(values[0] if len(values) == 1 else values, name, reading)


def document(data: Any, name: str, reading: ReadState) -> Rows:
    """A tool's results, a list of rows, an object that wraps one, an object of columns, or a single row."""
    if results := tool_rows(data, name, reading):
        return checked(results, name, "result")
    if is_config(data):
        return checked(tests_in(data, name), name, "test")
    if isinstance(data, dict) and data:
        lists = [v for v in data.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if all(isinstance(v, dict) and v and all(str(key).isdigit() for key in v) for v in data.values()):
            index = next(iter(data.values()))  # as DataFrame.to_json writes by default
            data = [{column: cells.get(key) for column, cells in data.items()} for key in index]
        elif not any(field_of(str(key)) not in (None, "id", "status", "error") for key in data) and lists:
            if len(lists) > 1:
                raise InputError(f"{name} holds several lists of objects. Keep only the list of rows.")
            data = lists[0]
        elif len(data) > 1 and all(isinstance(value, list) for value in data.values()):
            data = list(_from_columns(data, name))
    return checked([] if data is None else data if isinstance(data, list) else [data], name, "item")


def in_memory(source: Any, name: str) -> Rows:
    """A pandas or polars DataFrame, an Arrow table, a dict of columns, or any iterable of dicts."""
    if hasattr(source, "itertuples"):
        if named := [level for level in source.index.names if level and level not in source.columns]:
            source = source.reset_index(named)
        columns = [str(column) for column in source.columns]
        refuse_repeats(columns, name)
        source = (dict(zip(columns, row, strict=True)) for row in source.itertuples(index=False, name=None))
    elif hasattr(source, "iter_rows"):
        source = source.iter_rows(named=True)
    elif hasattr(source, "to_batches"):
        source = (row for batch in source.to_batches(1000) for row in batch.to_pylist())
    elif isinstance(source, Mapping):
        source = _from_columns(source, name)
    elif not isinstance(source, Iterable) and not hasattr(source, "__getitem__"):
        raise InputError(
            f"Rows come from a path, a DataFrame or a list of dicts, not {type(source).__name__}."
        )
    return checked(source, name, "row")


def _from_columns(columns: Mapping[str, Any], name: str) -> Iterator[dict[str, Any]]:
    cells = list(columns.values())
    if not all(isinstance(column, list | tuple) and len(column) == len(cells[0]) for column in cells):
        raise InputError(
            f"{name}: expected a list of rows, or columns that are lists of one length. "
            'Put a single row in a list; of a dataset with splits, pick one, such as data["test"].'
        )
    return (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))


def checked(rows: Iterable[Any], name: str, unit: str) -> Rows:
    """Rows as plain JSON values within the limits."""
    for count, row in enumerate(rows, 1):
        try:
            row = json_value(row)
            if _size(row) > MAX_ROW_CHARS:
                raise InputError(f"{TOO_LONG} Shorten it.")
        except InputError as error:
            raise InputError(f"{name}, {unit} {count}: {error}") from None
        yield f"{unit} {count}", row


def _size(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1
