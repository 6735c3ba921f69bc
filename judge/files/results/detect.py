"""Recognises a tool's result file by its content."""

from collections.abc import Iterator
from typing import IO, Any

from judge.common.errors import InputError
from judge.files.formats import ReadState
from judge.files.results import deepeval, inspect_ai, promptfoo
from judge.files.results.score_columns import Cells

_TOOL_KEYS = {"results", "success", "testRunData", "testCases", "conversationalTestCases", "eval"}


def tool_rows(data: Any, name: str, reading: ReadState) -> Iterator[Cells] | None:
    """The rows in a JSON value, or None if no tool wrote it."""
    if isinstance(data, dict):
        if _TOOL_KEYS.isdisjoint(data):  # spares each line of plain JSON Lines the tests below
            return None
        if results := promptfoo.results_in(data):
            return _named("promptfoo", promptfoo.rows(results), name, reading)
        if run := deepeval.run_in(data):
            return _named("deepeval", deepeval.rows(run, reading.notes), name, reading)
        if inspect_ai.is_log(data):
            return _named("inspect_ai", inspect_ai.rows(data, reading.notes), name, reading)
    # promptfoo's bare results, as in its JSON Lines, are read as plain rows if `--map` names the output.
    results = data if isinstance(data, list) else [data]
    if results and promptfoo.is_result(results[0]) and "provider" in results[0] and not reading.output_mapped:
        return _named("promptfoo", promptfoo.rows(results), name, reading)
    return None


def archive_rows(file: IO[bytes], name: str, reading: ReadState) -> Iterator[Cells] | None:
    if not inspect_ai.is_archive(file):
        return None
    return _named("inspect_ai", inspect_ai.archive_rows(file, reading.notes), name, reading)


def _named(tool: str, rows: Iterator[Cells], name: str, reading: ReadState) -> Iterator[Cells]:
    if (note := f"{name} is read as results of {tool}.") not in reading.notes:
        reading.notes.append(note)
    count = 0
    try:
        for row in rows:
            yield row
            count += 1
    except InputError as error:
        raise InputError(f"Cannot read {name} as results of {tool}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{name}, result {count + 1}: this is not what {tool} is known to write ({error!r:.100}). "
            "Export it again, or write the rows as CSV or JSON Lines."
        ) from None
