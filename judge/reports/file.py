"""A whole report as one JSON file, to keep in a repository or pass between CI jobs."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from judge.common.errors import InputError
from judge.common.validation import explain
from judge.core.result import Result
from judge.reports.about import About
from judge.reports.summary import Summary
from judge.store.database import Store
from judge.store.results import SavedReport
from judge.store.sheets import spool

FORMAT = 1
MAX_BYTES = 1_000_000_000


class _SavedResult(BaseModel, defer_build=True):
    result: Result
    cells: dict[str, Any] = {}
    cluster: str | None = None


class ReportFile(BaseModel, defer_build=True):
    finished: bool
    about: About
    summary: Summary
    results: list[_SavedResult]


def names_a_file(reference: str | int | Path) -> bool:
    """Anything else is looked up in the store."""
    text = str(reference)
    if isinstance(reference, Path) or text.lower().endswith(".json"):
        return True
    return not (text.isdecimal() or text in ("last", "last-good")) and os.path.isfile(text)  # noqa: PTH113


def is_report_file(path: str) -> bool:
    """False for a file of rows."""
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on text too long for a name)
        return False
    with Path(path).open("rb") as file:
        return re.search(rb'(?<!\\)"judge_report"\s*:\s*\d', file.read(100)) is not None


def report_json(saved: SavedReport, about: About, summary: Summary, finished: bool) -> Iterator[bytes]:
    """With a line for each result, so that it is written in flat memory and makes a readable diff."""
    yield (
        f'{{"judge_report": {FORMAT},\n"finished": {json.dumps(finished)},\n'
        f'"about": {about.model_dump_json(indent=1)},\n"summary": {summary.model_dump_json()},\n'
        '"results": ['.encode()
    )
    for at, (cluster, cells, result) in enumerate(saved.texts()):
        entry = f'{{"cluster": {json.dumps(cluster)}, "cells": {cells or "{}"}, "result": {result}}}'
        yield f"{',' if at else ''}\n{entry}".encode()
    yield b"\n]}\n"


def read_report(path: str | Path) -> SavedReport:
    """Into a store in memory. Functions stay the names that they were saved as: nothing is imported."""
    content = _validated(path)
    try:
        return in_memory(content)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}. Save it again with --save.") from None


def in_memory(content: ReportFile) -> SavedReport:
    store = Store()
    sheet, _ = spool(store, ((at, "", entry.cells) for at, entry in enumerate(content.results)))
    saved = SavedReport.create(store, content.about.name, content.about.model_dump_json(), sheet)
    for at, entry in enumerate(content.results):
        saved.add(at, entry.result, entry.cluster)
    if content.finished:
        saved.finish(content.summary.model_dump_json(exclude_unset=True))
    store.commit()
    return saved


def _validated(path: str | Path) -> ReportFile:
    again = "Save it again with --save."
    try:
        file = Path(path).expanduser()
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**9} GB. Use the store instead.")
        raw = file.read_bytes()
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read the report {path}: {getattr(error, 'strerror', error)}.") from None
    try:
        data = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a report: {error}. {again}") from None
    version = data.get("judge_report") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} is not a report. Make one with --save, which --out and --json do not do.")
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer release (format {version}). Upgrade to read it.")
    try:
        content = ReportFile.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {explain(error)}\n{again}") from None
    summary, passed = content.summary, sum(entry.result.passed for entry in content.results)
    found = len(content.results), passed, list(content.about.scenarios)
    if found != (summary.rows, summary.passed, [scenario.name for scenario in summary.scenarios]):
        raise InputError(f"{path} is damaged: its results do not add up to its summary. {again}")
    return content
