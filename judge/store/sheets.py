"""The rows of input files, spooled so that a job can read them again in flat memory."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from typing import Any

from judge.common.errors import FatalError
from judge.common.formatted import from_formats, with_formats
from judge.store.database import PAGE_ROWS, Store

Spooled = tuple[int, str, dict[str, Any]]
"""A row's position, its place in the file, and its cells."""


def new_sheet(store: Store) -> int:
    sheet = store.query("INSERT INTO sheets (created) VALUES (?)", time.time()).lastrowid
    assert sheet is not None
    return sheet


def spool(store: Store, rows: Iterable[Spooled]) -> tuple[int, str]:
    """Saves rows, once however often they are given. Returns the sheet's id and the digest of its content."""
    sheet = new_sheet(store)
    content = sha256()
    encoded = ((sheet, position, place, json.dumps(with_formats(cells))) for position, place, cells in rows)
    try:
        while page := list(islice(encoded, PAGE_ROWS)):
            content.update("".join(f"{place}{cells}" for _, _, place, cells in page).encode())
            store.write_now([("INSERT INTO records VALUES (?, ?, ?, ?)", page)])
    except BaseException:
        with suppress(FatalError):
            drop_sheet(store, sheet)
        raise
    digest = content.hexdigest()[:32]
    same = store.query("UPDATE sheets SET created = ? WHERE digest = ? RETURNING id", time.time(), digest)
    if earlier := same.fetchall():
        drop_sheet(store, sheet)
        return earlier[0][0], digest
    store.query("UPDATE sheets SET digest = ? WHERE id = ?", digest, sheet)
    return sheet, digest


def spooled(store: Store, sheet: int) -> Iterator[Spooled]:
    rows = store.pages("SELECT position, place, cells FROM records WHERE sheet = ? AND position > ?", sheet)
    return ((position, place, from_formats(json.loads(cells))) for position, place, cells in rows)


def spooled_row(store: Store, sheet: int | None, position: int) -> Spooled:
    """A report on live runs has no sheet, and its rows have no cells."""
    sql = "SELECT place, cells FROM records WHERE sheet = ? AND position = ?"
    place, cells = store.first(sql, sheet, position) or ("", "{}")
    return position, place or f"row {position + 1}", from_formats(json.loads(cells))


def drop_sheet(store: Store, sheet: int) -> None:
    with store.transaction():
        store.query("DELETE FROM records WHERE sheet = ?", sheet)
        store.query("DELETE FROM sheets WHERE id = ?", sheet)
