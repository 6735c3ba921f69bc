"""Cases from a file that has a row for each."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from judge.common.errors import InputError
from judge.common.validation import validated
from judge.core.case import Case
from judge.files.cells import blank, structure
from judge.files.deepeval_fields import as_scenario
from judge.files.field_readers import list_items
from judge.files.fields import CASE_FIELDS, field_of, folded
from judge.files.formats import format_of
from judge.files.promptfoo_config import is_config
from judge.files.read import Source
from judge.jobs.options import RowOptions
from judge.loading.handwritten import read_yaml
from judge.reader.chat import is_chat
from judge.running.dataset import Dataset
from judge.running.suites.rewordings import each_wording
from judge.store.database import Store

_KEYS = {folded(key): key for key in Case.model_fields if key != "imported"}
_USER_KEYS = {folded(key): key for key in ("goal", "persona", "facts", "max_turns")}
_WHAT_HAPPENED = ("steps", "log")
_NAMES = ("steps", "never_calls", "tags")
_LISTS = (*_NAMES, "turns", "log", "never", "not_contains")


def holds_cases(path: Path) -> bool:
    """Whether it is a file of rows or of promptfoo's tests, and not a suite. JSON and YAML may be either."""
    if (kind := format_of(path)) in ("csv", "tsv", "jsonl", "xlsx", "parquet"):
        return True
    if kind not in ("json", "yaml") or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        lines = (line.strip() for line in text.read(65536).splitlines())
        first = next((line for line in lines if line and not line.startswith(("#", "---"))), "")
    return first.startswith(("[", "-")) or is_config(read_yaml(path))


def read_cases(source: Source, options: RowOptions | None = None) -> list[Case]:
    """A column that is named as a key of a scenario is that key, so that no expectation is left out."""
    options = options or {}
    mapped = options.get("map") or {}
    unmapped = dict.fromkeys(_WHAT_HAPPENED, "")
    dataset = Dataset.read(source, Store(), {**options, "map": {**unmapped, **mapped}}, require=())
    chats = dataset.layout.columns.get("messages", "")
    scripted = folded(chats) == "turns" and any(_is_script(it.values.get(chats)) for it in dataset.records())
    if scripted:
        del dataset.layout.columns["messages"]
    # Beside an answer, `steps` and `log` are the record of an earlier run.
    skipped = {*CASE_FIELDS, *(_WHAT_HAPPENED if dataset.layout.has("output") else ())}
    skipped |= {"turns"} if folded(chats) == "turns" and not scripted else set()
    columns = [column for column in dataset.columns if column not in mapped.values()]
    keys = {column: key for column in columns if (key := _key(column, dataset.name)) not in skipped}
    context = {"folder": dataset.path.parent if dataset.path else Path()}
    cases = []
    for record, case, _ in dataset:
        cells = {key: record.values.get(column) for column, key in keys.items() if key}
        try:
            given = {key: _value(key, cell) for key, cell in cells.items() if not blank(cell)}
        except InputError as error:
            raise InputError(f"{dataset.name}, {record.place}: {error}") from None
        if not isinstance(given.get("user"), dict):  # in most files, that is somebody's name
            given.pop("user", None)
        if case.input is None and not given.keys() & {"inputs", "turns", "user"}:
            given |= as_scenario(record.values) or _user(record.values)
        fields = case.model_dump(exclude_defaults=True, exclude={"retrieval"}) | given
        if case.not_contains and isinstance(own := given.get("not_contains"), list):
            fields["not_contains"] = [*case.not_contains, *own]
        cases.append(validated(Case, fields, f"{dataset.name}, {record.place}", context))
        if not each_wording(cases[-1]):
            raise InputError(
                f"{dataset.name}, {record.place} has no `input`, `turns` or `goal` for the agent. "
                "Add one, or name its column with --map input=COLUMN."
            )
    return cases


def _is_script(cell: Any) -> bool:
    """Other tools keep a recorded chat under `turns`, and some a count."""
    value = structure(cell)
    if isinstance(value, list):
        return bool(value) and not is_chat(value)
    return isinstance(value, str) and not blank(value) and not value.strip().isdecimal()


def _value(key: str, cell: Any) -> Any:
    value = cell if key == "equals" else structure(cell)
    # In a spreadsheet, a list is written as lines in one cell.
    if isinstance(value, str) and key in _LISTS:
        return list_items(value, re.compile("[,;\n]" if key in _NAMES else "\n").split, f"`{key}`")
    return value


def _user(values: Mapping[str, Any]) -> dict[str, Any]:
    cells = {_USER_KEYS.get(folded(column)): cell for column, cell in values.items() if not blank(cell)}
    user = {key: structure(cell) if key == "facts" else cell for key, cell in cells.items() if key}
    return {"user": user} if "goal" in user else {}


def _key(column: str, source: str) -> str | None:
    name = folded(column)
    if name not in _KEYS and not field_of(column) and (near := get_close_matches(name, _KEYS, 1, 0.85)):
        raise InputError(f"{source}: is the column {column!r} meant as `{_KEYS[near[0]]}`? Rename it.")
    return _KEYS.get(name)
