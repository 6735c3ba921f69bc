"""Reports and their results."""

import json
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from judge.common.errors import FatalError, InputError
from judge.common.formatted import from_formats
from judge.core.result import Result
from judge.store.database import Store

# Empty lists are not stored, so these keys are there only when they have entries.
_WORST = (
    """instr(result, '"forbidden":') = 0, instr(result, '"unverified":') = 0, coalesce(score, 1), position"""
)


@dataclass(frozen=True)
class SavedReport:
    store: Store
    id: int

    @classmethod
    def create(cls, store: Store, name: str | None, about: str, sheet: int | None = None) -> "SavedReport":
        added = store.query("INSERT INTO reports (name, sheet, about) VALUES (?, ?, ?)", name, sheet, about)
        assert added.lastrowid is not None
        return cls(store, added.lastrowid)

    @classmethod
    def newest_first(cls, store: Store) -> list["SavedReport"]:
        return [cls(store, id) for (id,) in store.query("SELECT id FROM reports ORDER BY id DESC")]

    @classmethod
    def finished_on(cls, store: Store, sheet: int) -> list["SavedReport"]:
        sql = "SELECT id FROM reports WHERE sheet = ? AND summary IS NOT NULL ORDER BY id DESC"
        return [cls(store, id) for (id,) in store.query(sql, sheet)]

    @classmethod
    def find(cls, store: Store, reference: str, *, pairwise: bool) -> "SavedReport":
        """By id, else the newest of that name; `last` is the newest of all, or of those not `pairwise`."""
        found = store.query(
            "SELECT id FROM reports WHERE CAST(id AS TEXT) = ?1 OR (name = ?1 OR ?1 = 'last')"
            " AND (?2 OR json_extract(about, '$.kind') != 'pairwise')"
            " ORDER BY CAST(id AS TEXT) = ?1 DESC, id DESC LIMIT 1",
            *(reference, pairwise),
        ).fetchone()
        if found is None:
            raise InputError(f"There is no report {reference!r} in {store.path}. `judge reports` lists them.")
        return cls(store, found[0])

    def heading(self) -> tuple[str, str | None]:
        """What the report is about, and its summary once the job has ended, both as JSON."""
        about, summary = self.store.first("SELECT about, summary FROM reports WHERE id = ?", self.id)
        return about, summary

    def sheet(self) -> int | None:
        sheet: int | None = self.store.first("SELECT sheet FROM reports WHERE id = ?", self.id)[0]
        return sheet

    def set_sheet(self, sheet: int) -> None:
        """For a job that knows its rows only at the end."""
        self.store.write("UPDATE reports SET sheet = ? WHERE id = ?", sheet, self.id)
        self.store.commit()

    def add(self, position: int, result: Result, cluster: str | None) -> None:
        """`cluster` names the results that are alike, and so count as one for an interval."""
        scores = [verdict.score for verdict in result.verdicts.values() if verdict.score is not None]
        self.store.write(
            "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(self.id, position, result.name, cluster, result.status, min(scores, default=None)),
            result.to_json(),
        )

    def finish(self, summary: str) -> None:
        self.store.write("UPDATE reports SET summary = ? WHERE id = ?", summary, self.id)
        self.store.commit()

    def delete(self) -> None:
        """Its calls stay in the cache."""
        with self.store.transaction():
            self.store.query("DELETE FROM results WHERE report = ?", self.id)
            self.store.query("DELETE FROM reports WHERE id = ?", self.id)

    def count(self) -> int:
        return int(self.store.query("SELECT count(*) FROM results WHERE report = ?", self.id).fetchone()[0])

    def totals(self) -> tuple[int, int, float | None]:
        """The results, the passes and the verdicts' cost, which is None if a price is unknown."""
        rows, passed = self.store.first(
            "SELECT count(*), total(status = 'passed') FROM results WHERE report = ?", self.id
        )
        cost, unknown = self.store.first(
            "SELECT total(json_extract(value, '$.cost_usd')), max(json_type(value, '$.cost_usd') = 'null')"
            " FROM results, json_each(result, '$.verdicts') WHERE report = ?",
            self.id,
        )
        return rows, int(passed), None if unknown else cost

    def keep_summary(self, about: str, summary: str) -> None:
        """For a watch's report. Adding rows changes its `about`, and drops the summary again."""
        with suppress(FatalError):  # the store may be read-only
            self.store.query(
                "UPDATE reports SET summary = ? WHERE id = ? AND about = ?", summary, self.id, about
            )

    def positions(self) -> list[int]:
        sql = "SELECT position FROM results WHERE report = ? ORDER BY 1"
        return [position for (position,) in self.store.query(sql, self.id)]

    def at(self, position: int) -> Result:
        sql = "SELECT result FROM results WHERE report = ? AND position = ?"
        return _result(self.store.first(sql, self.id, position)[0])

    def results(self) -> Iterator[Result]:
        return (result for _, result in self.with_positions())

    def with_positions(self) -> Iterator[tuple[int, Result]]:
        sql = "SELECT position, result FROM results WHERE report = ? AND position > ?"
        return ((position, _result(text)) for position, text in self.store.pages(sql, self.id))

    def rows(self) -> Iterator[tuple[dict[str, Any], Result]]:
        """Each result with the cells of the row that it came from, if it came from one."""
        return ((from_formats(json.loads(cells or "{}")), _result(text)) for _, cells, text in self.texts())

    def texts(self) -> Iterator[tuple[str | None, str | None, str]]:
        """Each result's cluster, cells and result, as the JSON that is stored."""
        rows = self.store.pages(
            "SELECT results.position, cluster, cells, result FROM results LEFT JOIN records"
            " ON sheet = (SELECT sheet FROM reports WHERE id = ?1) AND records.position = results.position"
            " WHERE report = ?1 AND results.position > ?2",
            self.id,
        )
        return ((cluster, cells, text) for _, cluster, cells, text in rows)

    def latest(self, count: int) -> list[Result]:
        return self._select("ORDER BY position DESC LIMIT ?", count)

    def named(self, name: str) -> list[Result]:
        return self._select("AND name = ? ORDER BY position", name)

    def chats_named(self, names: Sequence[str]) -> dict[str, list[Result]]:
        """The results that have these names and hold messages, in one pass."""
        found: dict[str, list[Result]] = {}
        wanted = """name IN (SELECT value FROM json_each(?)) AND instr(result, '"messages":')"""
        for result in self._select(f"AND {wanted} ORDER BY position", json.dumps(list(names))):
            found.setdefault(result.name, []).append(result)
        return found

    def lowest(self, count: int) -> list[Result]:
        """The results that did not pass, worst first, and then the passes with the lowest scores."""
        order = "status = 'passed', status = 'unscored', coalesce(score, 1), position"
        return self._select(f"AND (status != 'passed' OR score < 1) ORDER BY {order} LIMIT ?", count)

    def worst(self, status: str, count: int) -> Iterator[Result]:
        """Forbidden actions and low scores first, and one run of each scenario before a second of any."""
        turn = f"row_number() OVER (PARTITION BY name ORDER BY {_WORST})"
        positions = self.store.query(
            f"SELECT position FROM results WHERE report = ? AND status = ? ORDER BY {turn}, {_WORST} LIMIT ?",
            *(self.id, status, count),
        ).fetchall()
        return (self.at(position) for (position,) in positions)

    def worst_of_each(self, names: Container[str]) -> Callable[[str], Result | None]:
        """Finds the worst result of each of these names in one pass, and reads it when it is asked for."""
        rows = self.store.query(
            f"SELECT name, position FROM results WHERE report = ? ORDER BY status = 'passed', {_WORST}",
            self.id,
        )
        found: dict[str, int] = {}
        for name, position in rows:
            if name in names:
                found.setdefault(name, position)
        return lambda name: self.at(found[name]) if name in found else None

    def clusters(self) -> Iterator[tuple[int, int]]:
        """The passes and the decided rows of each cluster. A row with none is its own."""
        decided = "FROM results WHERE report = ?1 AND status != 'unscored' AND cluster IS"
        yield from self.store.query(
            f"SELECT status = 'passed', 1 {decided} NULL"
            f" UNION ALL SELECT sum(status = 'passed'), count(*) {decided} NOT NULL GROUP BY cluster",
            self.id,
        )

    def _select(self, clauses: str, *values: Any) -> list[Result]:
        rows = self.store.query(f"SELECT result FROM results WHERE report = ? {clauses}", self.id, *values)
        return [_result(text) for (text,) in rows]


def _result(text: str) -> Result:
    fields = json.loads(text)
    # Older stores lack `passed`. Each verdict that did not pass has a failure under its judge's name.
    for name, verdict in fields.get("verdicts", {}).items():
        verdict.setdefault("passed", not any(it.startswith(f"{name}: ") for it in fields.get("failures", ())))
    return Result.model_validate(fields)
