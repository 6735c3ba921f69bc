"""Each waiting trace or row as Cases and Runs. Unlike a file's, a stream's columns can change as it goes."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from judge.checks.marks import reads_reply
from judge.common.errors import InputError
from judge.common.text import as_text
from judge.files import promptfoo_asserts
from judge.files.cells import blank, cell, encodable, json_value
from judge.files.field_readers import READERS
from judge.files.fields import field_of, find_column, folded
from judge.files.formats import MAX_ROW_CHARS, TOO_LONG
from judge.files.layout import Layout
from judge.files.read import Record
from judge.files.survey import Survey
from judge.files.trace_rows import SESSIONS, rows_of, unpacked
from judge.judging.base import BaseJudge
from judge.reader.pieces import PARSE_ERRORS, json_of
from judge.reader.tracing.span import iso_time, nanoseconds
from judge.running.dataset import Row
from judge.running.row_checks import Checks, RowChecks
from judge.store.watches import Waiting
from judge.watching.options import WatchOptions

MAX_LAYOUTS = 256
UNNAMED = "-1"
"""The name of a row with no id, until it is saved and gets its number."""
_TIMES = ("time", "timestamp", "created_at", "createdAt", "ts", "@timestamp")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
_RUN_FIELDS = {"output", "messages", "error", "status", "steps", "log"}
_field_of = lru_cache(maxsize=4096)(field_of)


class RowReader:
    def __init__(
        self,
        source: str,
        judges: Sequence[BaseJudge],
        checks: Checks | None,
        options: WatchOptions,
        note: Callable[[str], None],
    ) -> None:
        self._source, self._options, self._note = source, options, note
        self._map = {field.strip().lower(): column for field, column in (options.get("map") or {}).items()}
        self._mapped = {folded(part) for it in self._map.values() for part in (it, it.partition(".")[0])}
        self._carried = [name for judge in judges for name in judge.columns]
        self._judges_read_output = any(judge.reads_output for judge in judges)
        self._needs_output = checks is not None or not judges or self._judges_read_output
        self.checks = None if checks is None else RowChecks(checks, None, source)
        self._layouts: dict[tuple[str, ...], Layout] = {}
        Survey(source).layout(dict.fromkeys(self._map, ""), require=())  # a misspelt field is refused now

    def records(self, item: Waiting) -> list[Record] | str:
        """Or why it has none that can be read."""
        position = int(UNNAMED) - 1  # at a position below 0, ids may repeat
        place = item.place or f"trace {item.trace}"
        if len(item.data) > MAX_ROW_CHARS:
            return f"{self._source}, {place}: {TOO_LONG}"
        try:
            if item.place is not None:
                return [Record(position, place, encodable(json_value(json_of(item.data))))]
            return [
                Record(position, place, it) for it in rows_of(unpacked(item.data), self._options.get("span"))
            ]
        except PARSE_ERRORS as error:  # it would otherwise stop every later run too
            return f"{self._source}, {place}: it cannot be read ({error})."

    def row(self, record: Record) -> Row:
        """Raises InputError for a record that is no row."""
        values = record.values
        layout = self._layout(record)
        case, run = layout.read(record)
        if case.group is None and self._map.get("group") != "":
            session = next((values[key] for key in SESSIONS if not blank(values.get(key))), None)
            case = case if session is None else case.model_copy(update={"group": as_text(session)})
        if self._carried:
            run = run.model_copy(update={"data": {name: value_at(values, name) for name in self._carried}})
        case = self.checks.applied(case, record) if self.checks else case
        lacks_reply = run.completed and not run.output and layout.get("output", record) is None
        if lacks_reply and (self._judges_read_output or reads_reply(case)):
            if layout.has("output"):
                run = run.model_copy(update={"status": "error", "error": "The row has no reply."})
            else:
                run = run.model_copy(update={"unread": [*run.unread, f"The row has {_no_output(values)}"]})
        return Row(record, case, run)

    def _layout(self, record: Record) -> Layout:
        used = [it for it in record.values if _is_read(it) or (self._mapped and folded(it) in self._mapped)]
        statuses = [as_text(record.values[it])[:80] for it in used if _field_of(it) == "status"]
        if (layout := self._layouts.get(key := (*used, *statuses))) is None:
            if len(self._layouts) >= MAX_LAYOUTS:
                self._layouts.clear()
            layout = self._layouts[key] = self._new_layout(record)
        return layout

    def _new_layout(self, record: Record) -> Layout:
        survey, values = Survey(self._source), record.values
        survey.see(record)
        mapped = {field: it if it and find_column(it, values) else "" for field, it in self._map.items()}
        # Mapped, they are checked even in a row that does not show its tool calls.
        if expected := next((it for it in values if _field_of(it) == "expected_tools"), None):
            mapped.setdefault("expected_tools", expected)
        has_status = mapped.get("status") or ("status" not in mapped and "status" in map(_field_of, values))
        try:
            layout = survey.layout(
                mapped, self._options.get("completed", ()) if has_status else (), require=()
            )
        except InputError as error:
            raise InputError(f"{self._source}, {record.place}: {error}") from None
        if not layout.columns.keys() & (_RUN_FIELDS if self._needs_output else READERS.keys() - {"id"}):
            raise InputError(f"{self._source}, {record.place}: it has {_no_output(values)}")
        for note in layout.notes:
            if "left alone" in note:
                self._note(note)
        return layout


@lru_cache(maxsize=4096)
def _is_read(column: str) -> bool:
    return bool(field_of(column) or promptfoo_asserts.COLUMN.fullmatch(column))


def _no_output(values: dict[str, Any]) -> str:
    columns = ", ".join(list(values)[:12])
    return f"no output. If one of its columns ({columns}) is the answer, give --map output=COLUMN."


def value_at(values: dict[str, Any], wanted: str) -> Any:
    """The value in a column or at a dotted path, in any spelling of its name."""
    return values[wanted] if wanted in values else cell(values, find_column(wanted, values) or wanted)


def time_of(values: dict[str, Any]) -> str:
    """The row's own time, as ISO 8601 or as seconds or milliseconds since 1970. Without one, the present."""
    for given in filter(None, map(values.get, _TIMES)):
        if isinstance(given, str) and _ISO_TIME.fullmatch(given):
            return given
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(given, str) and "-" in given:
                return iso_time(nanoseconds(given) / 1e9)
            if isinstance(given, str | int | float) and (seconds := float(given)) > 1e9:
                return iso_time(seconds / 1000 if seconds > 1e11 else seconds)
    return iso_time(time.time())
