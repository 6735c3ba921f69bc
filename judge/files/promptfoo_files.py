"""The files that a promptfoo configuration names with `file://`: tests, defaults and variables."""

import glob
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judge.common.errors import InputError
from judge.files import objects
from judge.files.cells import blank
from judge.files.formats import ReadState, format_of, lines
from judge.files.grid import delimited
from judge.files.promptfoo_asserts import COLUMN, as_written
from judge.files.promptfoo_config import SCHEME
from judge.loading.handwritten import parse_yaml, read_text, read_yaml
from judge.reader.pieces import listed

_OF_TESTS = ("csv", "yaml", "json", "jsonl")


def with_files(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Puts each file's content in its place. Any other reference, such as a generator, stays as it is."""
    default = config.get("defaultTest")
    if isinstance(default, str) and format_of(Path(default)) in ("yaml", "json"):
        default = read_yaml(folder / default.removeprefix(SCHEME))
    tests = [test for given in listed(config.get("tests")) for test in _tests(given, folder)]
    return config | {
        "defaultTest": _with_texts(default, folder),
        "tests": [_with_texts(test, folder) for test in tests],
    }


def _tests(given: Any, folder: Path) -> Iterator[Any]:
    pattern = given.removeprefix(SCHEME) if isinstance(given, str) else ""
    if "://" in pattern or format_of(Path(pattern)) not in _OF_TESTS:
        yield given
        return
    # pathlib refuses an absolute pattern. A name that matches nothing fails when it is read.
    for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True)) or [pattern]:  # noqa: PTH207
        if not (tests := _read(folder / name)):
            raise InputError(f"There are no tests in {folder / name}. Add one, or stop naming the file.")
        yield from tests


def _read(path: Path) -> list[Any]:
    text, name = read_text(path), str(path)
    if (kind := format_of(path)) in ("yaml", "json"):
        return listed(parse_yaml(text, name))
    each_line = lines(io.StringIO(text, newline=""), name)
    if kind == "csv":
        return [_from_cells(cells) for _, cells in delimited(each_line, name, [], ",") if cells]
    return [test for _, test in objects.json_lines(each_line, name, ReadState())]


def _from_cells(cells: dict[str, Any]) -> dict[str, Any]:
    """In a CSV file, a column is a variable unless its name starts with two underscores."""
    special = {name: value for name, value in cells.items() if name.strip().startswith("__")}
    metadata = {
        name.removeprefix("__metadata:").removesuffix("[]"): value
        for name, value in special.items()
        if name.startswith("__metadata:") and not blank(value)
    }
    return {
        "vars": {name: value for name, value in cells.items() if name not in special},
        "assert": list(as_written(special, filter(COLUMN.fullmatch, special))),
        **({"description": special["__description"]} if "__description" in special else {}),
        **({"metadata": metadata} if metadata else {}),
    }


def _with_texts(test: Any, folder: Path) -> Any:
    if not isinstance(test, dict) or not isinstance(test.get("vars"), dict):
        return test

    def content(value: Any) -> Any:
        is_text = isinstance(value, str) and value.startswith(SCHEME) and value.endswith((".txt", ".md"))
        return read_text(folder / value.removeprefix(SCHEME)).strip() if is_text else value

    return test | {"vars": {name: content(value) for name, value in test["vars"].items()}}
