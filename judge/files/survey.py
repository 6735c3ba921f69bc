"""One pass over the rows, which decides the column that holds each field."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judge.common.errors import InputError, suggest
from judge.common.text import as_text
from judge.files import deepeval_fields, promptfoo_asserts, promptfoo_checks
from judge.files.cells import blank, cell, encodable, structure
from judge.files.expected_tools import expected_tools_note
from judge.files.field_readers import READERS
from judge.files.fields import (
    ALIASES,
    COMPLETED,
    NOT_COMPLETED,
    field_of,
    find_column,
    folded,
    quoted_names,
)
from judge.files.formats import MAX_COLUMNS
from judge.files.layout import STATUS_FIX, Layout
from judge.files.read import Record

_SAMPLE_ROWS = 100
_MAX_DISTINCT = 200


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
        self._always_blank: set[str] = set()
        """Of the columns that deepeval writes even when it has no value for them."""
        self._has_expectations = False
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
        if self._always_blank:
            self._always_blank = {column for column in self._always_blank if blank(values.get(column))}
        self._has_expectations |= deepeval_fields.has_expectations(values)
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
        self._always_blank.update(deepeval_fields.WRITTEN_WHEN_BLANK.intersection(columns))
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
        empty_output = self._drop_blank_columns(columns, chosen, notes)
        self._check_expected_tools(columns, chosen, notes)
        if self._has_expectations and "assert" not in chosen:
            notes.append(deepeval_fields.EXPECTATIONS_NOTE)
        layout = Layout(
            self.name,
            columns,
            notes,
            _required=require,
            _completed=frozenset(folded(value) for value in completed),
            _assertions=assertions,
            _ambiguous=ambiguous,
            _all_columns=self.columns,
            _mapped=frozenset(chosen),
            _empty_output=empty_output,
        )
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

    def _drop_blank_columns(
        self, columns: dict[str, str], chosen: dict[str, str], notes: list[str]
    ) -> str | None:
        """Returns the output column, if that was dropped."""
        if self._rows == 1:  # as in a stream, where the next row may have a value
            return None
        if columns.get("retrieved") in self._always_blank:
            notes.append(
                f"No row has a {columns.pop('retrieved')!r}, so {columns['context']!r} takes its place."
            )
        records_a_run = "output" in chosen or columns.keys() & {"messages", "status", "error"}
        if columns.get("output") in self._always_blank and not records_a_run:
            return columns.pop("output")
        return None

    def _check_expected_tools(
        self, columns: dict[str, str], chosen: dict[str, str], notes: list[str]
    ) -> None:
        if (column := columns.get("expected_tools")) is None:
            return
        # A file of cases for a live agent is read with `steps` unmapped.
        if {*columns, *chosen} & {"steps", "messages"} or "expected_tools" in chosen:
            notes.append(expected_tools_note(column))
        else:
            notes.append(f"{column!r} is not checked, since no column holds the tool calls that were made.")
            del columns["expected_tools"]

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
                f"{quoted_names(others)}. {STATUS_FIX}"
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
