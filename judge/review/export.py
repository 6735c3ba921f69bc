"""Every row with its labels, under the names that the other commands read with no mapping."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from judge.common.text import as_text
from judge.files import promptfoo_asserts
from judge.files.cells import blank
from judge.files.fields import OUR_PREFIX, RANDOM_COLUMN, field_of, folded
from judge.files.write import write_table
from judge.review.source import ReviewedRows
from judge.store.labels import SETTLED, Entry, majority, random_sample, votes

FIELDS = ["id", "group", "input", "output", "reference", "context", "messages", "steps", "log", "contains"]
LABELS = ["label", "labels", "label_note", "label_queue", "label_time", RANDOM_COLUMN]
_WORDS = {True: "pass", False: "fail", None: None}
_NOTE_COLUMNS = ("labelnote", "note", "notes")


def export(rows: ReviewedRows, entries: Sequence[Entry], out: str | Path) -> None:
    ours = {*map(folded, [*LABELS, *rows.layout.columns.values()]), "vars"}
    others = [
        column
        for column in rows.columns
        if not (folded(column) in ours or field_of(column) or promptfoo_asserts.COLUMN.fullmatch(column))
        and not column.startswith(OUR_PREFIX)
    ]
    sample = random_sample(entries, rows.keys).labels

    def cells() -> Iterator[dict[str, Any]]:
        for place, row in enumerate(labelled(rows, entries, range(len(rows)), others)):
            yield row | {RANDOM_COLUMN: _WORDS[sample[place]]} if place in sample else row

    write_table(out, [*FIELDS, "status", "error", *LABELS, *others], cells())


def labelled(
    rows: ReviewedRows, entries: Sequence[Entry], places: Iterable[int], others: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """A label given here takes the place of one that the file came with."""
    given = votes(entries)
    written = defaultdict[str, dict[str, str]](dict)
    for entry in filter(lambda it: it.note, entries):
        written[entry.key]["settled" if entry.queue == SETTLED else entry.rater] = entry.note
    notes = next((column for column in rows.columns if folded(column) in _NOTE_COLUMNS), "")
    for place in places:
        record, case, run = rows[place]
        row = {column: record.values.get(column) for column in others}
        row |= run.model_dump(mode="json", include={"messages", "steps", "log", "error"}, fallback=repr)
        row |= {"id": case.name, "group": case.group, "input": case.input, "output": run.output}
        row |= {"reference": case.reference, "context": case.context if run.context is None else run.context}
        row |= {"contains": [it for it in case.contains if isinstance(it, str)] or None}
        row |= {"status": None if run.completed else "failed"}
        key = rows.keys[place] or ""
        row |= {"labels": [_WORDS[it] for it in rows.rated.get(place, ())] or None}
        if raters := given.get(key):
            row |= _label_cells(list(raters.values()))
        elif label := rows.given.get(place):
            row |= {"label": _WORDS[label.passed], "label_queue": "file"}
        in_file = None if blank(cell := record.values.get(notes)) else as_text(cell)
        row |= {"label_note": _joined(written.get(key, {}), len(raters or ())) or in_file}
        yield {"label": None} | {column: value for column, value in row.items() if value is not None}


def _joined(notes: dict[str, str], raters: int) -> str:
    named = max(len(notes), raters) > 1
    return "\n".join(f"{rater}: {note}" if named else note for rater, note in notes.items())


def _label_cells(entries: list[Entry]) -> dict[str, Any]:
    each = {it.rater: _WORDS[it.passed] for it in entries if it.queue != SETTLED}
    latest = datetime.fromtimestamp(max(it.created for it in entries), UTC)
    return {
        "label": _WORDS[majority(entries)],
        **({"labels": each} if each else {}),
        "label_queue": ", ".join(sorted({it.queue for it in entries})),
        "label_time": latest.isoformat(timespec="seconds"),
    }
