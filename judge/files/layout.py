"""Which column holds which field, and a row read as a Case and a Run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from typing import Any

from pydantic import ValidationError

from judge.common.errors import InputError, suggest
from judge.common.text import as_text
from judge.common.validation import explain
from judge.core.case import Case
from judge.core.run import Run
from judge.files import promptfoo_asserts, promptfoo_checks
from judge.files.cells import blank, cell, encodable, structure
from judge.files.chat_columns import read_chat_columns
from judge.files.field_readers import READERS
from judge.files.fields import (
    ALIASES,
    CASE_FIELDS,
    COMPLETED,
    NOT_COMPLETED,
    field_of,
    find_column,
    folded,
    quoted_names,
)
from judge.files.formats import MAX_COLUMNS
from judge.files.read import Record
from judge.store.scratch import Seen

_SAMPLE_ROWS = 100
_MAX_DISTINCT = 200
_FROM_CHAT = ("input", "output", "steps")
_STATUS_FIX = "Name those that mean success with --completed VALUE, or ignore the column with --map status="


@dataclass
class Layout:
    """The reader for one table's rows. `Survey.layout` makes it."""

    name: str
    columns: dict[str, str]
    notes: list[str]
    _required: Sequence[str] = ()
    _completed: frozenset[str] = frozenset()
    _assertions: Sequence[str] = ()
    _ambiguous: Mapping[str, str] = default(default_factory=dict)
    _all_columns: Sequence[str] = ()
    _mapped: frozenset[str] = frozenset()
    _ids: Seen = default(default_factory=Seen)
    _checked: int = -1

    def describe(self) -> str:
        used = [(f, column) for f, column in self.columns.items() if f in READERS or f in self._required]
        parts = [field if column == field else f"{column.strip()!r} as {field}" for field, column in used]
        parts = [part for part in parts if not part.startswith("trace_")]
        return f"Columns: {', '.join(parts) or 'none'}"

    def has(self, field: str) -> bool:
        if field in self._ambiguous:
            raise InputError(self._ambiguous[field])
        return field in self.columns or (field in _FROM_CHAT and "messages" in self.columns)

    def require(self, field: str) -> None:
        if not self.has(field):
            raise InputError(
                f"There is no {field} column in {self.name}. Name it with --map {field}=COLUMN. "
                f"The columns are: {quoted_names(self._all_columns)}."
            )

    def get(self, field: str, record: Record) -> Any:
        """A field's value as the file has it, or None."""
        if (column := self.columns.get(field)) is None:
            self.has(field)
            return None
        if column in self._assertions:
            return promptfoo_asserts.expected(field, record.values, self._assertions)
        return cell(record.values, column)

    def read(self, record: Record) -> tuple[Case, Run]:
        """Repeated ids are found on the first pass over the rows; later passes may come in any order."""
        found: dict[str, Any] = {}
        field = ""
        try:
            for field in self.columns:
                if field in READERS and not blank(value := self.get(field, record)):
                    found[field] = READERS[field](value)
            field = "status"
            found["status"] = self._status(found.get("status"), found.get("error"))
            field = ""
            read_chat_columns(
                found, has_output="messages" in found and self.get("output", record) is not None
            )
            field = "id"
            name = self._unique(found.pop("id", None) or str(record.position + 1), record)
            field = ""
            expected = {key: value for key in CASE_FIELDS if (value := found.pop(key, None)) is not None}
            if "relevant_ids" in self.columns:
                expected["retrieval"] = False  # a file's ids are measured, and fail a row only when asked to
            if self._assertions:
                asserted = promptfoo_asserts.assertions(record.values, self._assertions)
                checks = promptfoo_checks.checks_for(asserted, self._mapped)
                if "contains" in checks and self.columns.get("contains") not in self._assertions:
                    own = expected.get("contains", [])
                    checks["contains"] += own if isinstance(own, list) else [own]
                expected |= checks
            return Case(name=name, **expected), Run(context=found.pop("retrieved", None), **found)
        except (InputError, ValidationError) as error:
            column = f", column {self.columns[field]!r}" if field else ""
            problem = explain(error) if isinstance(error, ValidationError) else str(error)
            if field in ("messages", "steps"):
                problem = f"{problem} If it is not the {field}, pass --map {field}="
            raise InputError(f"{self.name}, {record.place}{column}: {problem}") from None

    def _status(self, status: str | None, error: str | None) -> str:
        if status is None or (key := folded(status)) in COMPLETED or key in self._completed:
            return "error" if error else "completed"
        if key not in NOT_COMPLETED and not self._completed:
            raise InputError(f"{status[:40]!r} is not a known run status. {_STATUS_FIX}")
        return status.lower()

    def _unique(self, name: str, record: Record) -> str:
        if record.position > self._checked and "id" in self.columns:
            if not self._ids.add(name):
                raise InputError(
                    f"an earlier row has the id {name[:80]!r} too. "
                    "Give each row its own, or number the rows with --map id="
                )
            self._checked = record.position
        return name


class Survey:
    """What one pass over the rows shows, in memory that does not grow with their number."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._rows = 0
        self._counts: Counter[str] = Counter()
        self._sample: list[dict[str, Any]] = []
        self._statuses: dict[str, dict[str, None]] = {}
        self._content_columns: list[str] = []
        self._empty_rows, self._first_empty = 0, ""
        self._variables: dict[str, None] = {}
        self._assertions: list[str] = []
        self._assertion_types: set[str] = set()

    @property
    def columns(self) -> list[str]:
        return list(self._counts)

    def see(self, record: Record) -> None:
        values, known = record.values, len(self._counts)
        self._rows += 1
        self._counts.update(values.keys())
        if len(self._counts) > known:
            self._add_columns(self.columns[known:], record)
        if self._rows <= _SAMPLE_ROWS:
            self._sample.append(values)
        if self._content_columns and all(blank(values.get(column)) for column in self._content_columns):
            self._empty_rows += 1
            self._first_empty = self._first_empty or record.place
        for column, seen in self._statuses.items():
            if not blank(value := values.get(column)):
                status = as_text(value)[:80].strip()
                if len(seen) < _MAX_DISTINCT or (status not in seen and _is_status(status)):
                    seen[status] = None
        if "vars" in values and isinstance(variables := structure(values["vars"]), dict):
            self._variables.update((f"vars.{key}", None) for key in variables if field_of(key))
        if self._assertions and len(self._assertion_types) < _MAX_DISTINCT:
            self._assertion_types.update(
                it["type"] for it in promptfoo_asserts.assertions(values, self._assertions)
            )

    def _add_columns(self, columns: list[str], record: Record) -> None:
        if len(self._counts) > MAX_COLUMNS:
            raise InputError(f"{self.name}, {record.place}: over {MAX_COLUMNS:,} columns. Remove some.")
        if broken := [column for column in columns if encodable(column) != column]:
            raise InputError(
                f"{self.name}, {record.place}: the column {broken[0]!a} is not valid text. Rename it."
            )
        self._statuses |= {column: {} for column in columns if field_of(column) == "status"}
        self._content_columns += [
            column for column in columns if field_of(column) in ("input", "output", "messages")
        ]
        self._assertions += filter(promptfoo_asserts.COLUMN.fullmatch, columns)

    def layout(
        self,
        map: Mapping[str, str] | None = None,
        completed: Sequence[str] = (),
        require: Sequence[str] = ("output",),
    ) -> Layout:
        """`map` gives a field's column, or "" for none. `completed` adds statuses that count as completed."""
        notes: list[str] = []
        chosen = {}
        for key, column in (map or {}).items():
            if (field := key.strip().lower()) not in ALIASES and (field, column) != ("assert", ""):
                raise InputError(f"--map: there is no field {key!r}. {suggest(key, ALIASES)}")
            chosen[field] = column and self._find(column, field in (*require, "output"), notes)
        columns, ambiguous = self._match(chosen)
        completed = [completed] if isinstance(completed, str) else [as_text(value) for value in completed]
        self._check_status_column(columns, "status" in chosen, completed, notes)
        assertions = self._add_assertions(columns, chosen, notes)
        done = frozenset(folded(value) for value in completed)
        mapped = frozenset(chosen)
        layout = Layout(self.name, columns, notes, require, done, assertions, ambiguous, self.columns, mapped)
        for field in require:
            layout.require(field)
        notes += self._empty_row_notes(columns)
        return layout

    def _empty_row_notes(self, columns: dict[str, str]) -> Iterator[str]:
        """Rows that are graded as empty answers, but may be mistakes."""
        output = columns.get("output", "")
        if "output" in columns and "messages" not in columns and 0 < self._counts[output] < self._rows:
            lacking = self._rows - self._counts[output]
            yield f"{lacking:,} of the rows have no {output!r}, and count as empty answers."
        if (
            self._empty_rows
            and output in self._content_columns
            and columns.get("input") in self._content_columns
        ):
            yield (
                f"{self._empty_rows:,} of the rows (first: {self._first_empty}) have no input or output, "
                "and count as empty answers. Remove any that are totals or remarks."
            )

    def _find(self, wanted: str, required: bool, notes: list[str]) -> str:
        """A mapped column or dotted path, as the file spells it."""
        if (path := find_column(wanted, self._counts)) is None:
            raise InputError(
                f"--map: {self.name} has no column {wanted!r}. {suggest(wanted, self.columns[:50])}"
            )
        if path not in self._counts and all(cell(values, path) is None for values in self._sample):
            problem = f"Nothing is at {wanted!r} in the first {len(self._sample)} rows of {self.name}."
            if required:
                raise InputError(f"{problem} Check the path in --map.")
            notes.append(problem)
        return path

    def _match(self, chosen: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """Each field's column, and for each ambiguous field the error to raise if it is read."""
        fits: dict[str | None, list[str]] = {}
        for column in (*self._counts, *self._variables):
            if column not in chosen.values():
                fits.setdefault(field_of(column.removeprefix("vars.")), []).append(column)
        columns, ambiguous = {}, {}
        for field in ALIASES:
            names = [chosen[field]] if field in chosen else fits.get(field, [])
            if field == "context" and sorted(map(folded, names)) == ["context", "retrievalcontext"]:
                # deepeval keeps the ideal context beside the one that was retrieved.
                columns["context"], columns["retrieved"] = sorted(names, key=folded)
            elif len(names) > 1:
                ambiguous[field] = (
                    f"In {self.name}, more than one column could be the {field}: {quoted_names(names)}. "
                    f"Choose with --map {field}=COLUMN."
                )
                if field in READERS:
                    raise InputError(ambiguous[field])
            elif names and names[0]:
                columns[field] = names[0]
        if "input" in columns and not {"output", "messages"} & {*columns, *chosen}:
            # ragas keeps a whole conversation where the question would be.
            turns = structure(cell(self._sample[0], columns["input"]))
            if isinstance(turns, list) and any(isinstance(t, dict) and t.get("type") == "ai" for t in turns):
                columns["messages"] = columns.pop("input")
        return columns, ambiguous

    def _check_status_column(
        self, columns: dict[str, str], mapped: bool, completed: list[str], notes: list[str]
    ) -> None:
        if completed and "status" not in columns:
            raise InputError(f"--completed needs a status column in {self.name}. Use --map status=COLUMN.")
        column = columns.get("status", "")
        seen = self._statuses.get(column, {})
        others = [status for status in seen if not _is_status(status)]
        if completed:
            absent = [value for value in completed if folded(value) not in map(folded, seen)]
            if seen and absent:
                notes.append(
                    f"No row has the status {quoted_names(absent)}; there are {quoted_names(list(seen))}."
                )
        elif others and len(others) == len(seen) and not mapped:
            notes.append(
                f"The column {column!r} holds no run statuses ({quoted_names(others, 3)}) and was left alone."
            )
            del columns["status"]
        elif others:
            raise InputError(
                f"In {self.name}, the column {column!r} holds values that are not run statuses: "
                f"{quoted_names(others)}. {_STATUS_FIX}"
            )

    def _add_assertions(self, columns: dict[str, str], chosen: dict[str, str], notes: list[str]) -> list[str]:
        sources = [column for column in self._assertions if column not in chosen.values()]
        if not sources or "assert" in chosen:
            return []
        for kind in sorted(self._assertion_types):
            if (field := promptfoo_asserts.FIELDS.get(kind)) and field not in chosen:
                columns.setdefault(field, sources[0])
        notes += promptfoo_checks.notes_on(self._assertion_types)
        return sources


def _is_status(text: str) -> bool:
    return (key := folded(text)) in COMPLETED or key in NOT_COMPLETED
