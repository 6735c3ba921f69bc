"""Reads a row as a Case and a Run, given the column that holds each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from typing import Any

from pydantic import ValidationError

from judge.common.errors import InputError
from judge.common.validation import explain
from judge.core.case import Case
from judge.core.run import Run
from judge.files import deepeval_fields, promptfoo_asserts, promptfoo_checks
from judge.files.cells import blank, cell
from judge.files.chat_columns import read_chat_columns
from judge.files.expected_tools import steps_check
from judge.files.field_readers import READERS
from judge.files.fields import CASE_FIELDS, COMPLETED, NOT_COMPLETED, folded, quoted_names
from judge.files.read import Record
from judge.store.scratch import Seen

_FROM_CHAT = ("input", "output", "steps")
STATUS_FIX = "Name those that mean success with --completed VALUE, or ignore the column with --map status="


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
    _empty_output: str | None = None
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
        if field == "output" and self._empty_output:
            raise InputError(
                f"{self.name} holds no answers: {self._empty_output!r} is blank in every row. "
                "To get them from your agent, use `judge run FILE --agent MODULE:NAME`. "
                f"To grade them as empty answers, give --map output={self._empty_output}."
            )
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
            if "retrieved" in self.columns and self.get("retrieved", record) is not None:
                # If nothing was retrieved, the ideal context must not support the answer.
                found["retrieved"] = found.get("retrieved") or []
            if "messages" in found and (passages := deepeval_fields.retrieved_in(found["messages"])):
                found["retrieved"] = found.get("retrieved") or READERS["retrieved"](passages)
            read_chat_columns(
                found, has_output="messages" in found and self.get("output", record) is not None
            )
            field = "id"
            name = self._unique(found.pop("id", None) or str(record.position + 1), record)
            field = ""
            case = Case(name=name, **self._case_fields(found, record))
            return case, Run(context=found.pop("retrieved", None), **found)
        except (InputError, ValidationError) as error:
            column = f", column {self.columns[field]!r}" if field else ""
            problem = explain(error) if isinstance(error, ValidationError) else str(error)
            if field in ("messages", "steps", "expected_tools"):
                problem = f"{problem} If it is not the {field}, pass --map {field}="
            raise InputError(f"{self.name}, {record.place}{column}: {problem}") from None

    def _case_fields(self, found: dict[str, Any], record: Record) -> dict[str, Any]:
        """Takes them out of `found`, which is left with the fields of the Run."""
        expected = {
            key: value for key in CASE_FIELDS if key in found and (value := found.pop(key)) is not None
        }
        if "relevant_ids" in self.columns:
            expected["retrieval"] = False  # a file's ids are measured, and fail a row only when asked to
        if "expected_tools" in found:
            expected["steps"] = steps_check(found.pop("expected_tools"), self.columns["expected_tools"])
        if deepeval_fields.has_expectations(record.values) and "assert" not in self._mapped:
            expected["imported"] = {"for_a_judge": ["expectations"]}
        if self._assertions:
            asserted = promptfoo_asserts.assertions(record.values, self._assertions)
            checks = promptfoo_checks.checks_for(asserted, self._mapped)
            if "contains" in checks and self.columns.get("contains") not in self._assertions:
                own = expected.get("contains", [])
                checks["contains"] += own if isinstance(own, list) else [own]
            expected |= checks
        return expected

    def _status(self, status: str | None, error: str | None) -> str:
        if status is None or (key := folded(status)) in COMPLETED or key in self._completed:
            return "error" if error else "completed"
        if key not in NOT_COMPLETED and not self._completed:
            raise InputError(f"{status[:40]!r} is not a known run status. {STATUS_FIX}")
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
