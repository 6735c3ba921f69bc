"""What a watch keeps: its state, the records that wait to be graded, its alarms and what it has yet to send.

Writes are queued, so that all of those made between two commits are saved together or not at all.
"""

import time
from dataclasses import dataclass
from typing import NamedTuple

from judge.store.database import Store


class Waiting(NamedTuple):
    id: int
    trace: str | None
    failed: float | None
    """If it waits for the judge's provider: when a call for it last failed, or 0 if none was made."""
    place: str | None
    """Where a row is in its file. A trace has none."""
    data: str


class QueuedMessage(NamedTuple):
    id: int
    tries: int
    payload: str


@dataclass(frozen=True)
class SavedWatch:
    store: Store
    id: int

    @classmethod
    def open(cls, store: Store, key: str) -> "SavedWatch":
        store.query("INSERT OR IGNORE INTO watches (key) VALUES (?)", key)
        return cls(store, store.first("SELECT id FROM watches WHERE key = ?", key)[0])

    def state(self) -> str | None:
        state: str | None = self.store.first("SELECT state FROM watches WHERE id = ?", self.id)[0]
        return state

    def commit(self, state: str) -> None:
        """Saves the state together with all queued writes."""
        self.store.write("UPDATE watches SET state = ? WHERE id = ?", state, self.id)
        self.store.commit()

    def cursors(self) -> str:
        return self.store.first("SELECT cursors FROM watches WHERE id = ?", self.id)[0] or "[]"

    def save_cursors(self, cursors: str) -> None:
        self.store.write("UPDATE watches SET cursors = ? WHERE id = ?", cursors, self.id)

    def has_report(self, report: int) -> bool:
        return self.store.first("SELECT 1 FROM reports WHERE id = ?", report) is not None

    def describe_report(self, report: int, about: str) -> None:
        self.store.write("UPDATE reports SET about = ?, summary = NULL WHERE id = ?", about, report)

    def add_record(self, sheet: int, position: int, place: str, cells: str) -> None:
        self.store.write("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", sheet, position, place, cells)

    def prune(self, sheet: int, reports: tuple[int, int], position: int, before: float) -> None:
        """Removes the rows before `position`, and what else is older than `before`."""
        with self.store.transaction():
            self.store.query("DELETE FROM records WHERE sheet = ? AND position < ?", sheet, position)
            self.store.query(
                "DELETE FROM results WHERE report IN (?, ?) AND position < ?", *reports, position
            )
            self.store.query("DELETE FROM watch_seen WHERE watch = ? AND created < ?", self.id, before)
            self.store.query("DELETE FROM watch_alarms WHERE watch = ? AND created < ?", self.id, before)

    def add_row(self, place: str, data: str) -> None:
        sql = "INSERT INTO watch_waiting (watch, arrived, whole, place, data) VALUES (?, 0, 1, ?, ?)"
        self.store.write(sql, self.id, place, data)

    def add_spans(self, trace: str, arrived: float, whole: bool, data: str, most: int) -> None:
        """They are joined to those that have come, until that is over `most` characters."""
        self.store.write(
            "INSERT INTO watch_waiting (watch, trace, arrived, whole, data) VALUES (?1, ?2, ?3, ?4, ?5)"
            " ON CONFLICT (watch, trace) DO UPDATE SET arrived = max(arrived, ?3), whole = whole OR ?4,"
            " data = iif(length(data) <= ?6, data || ?5, data)",
            *(self.id, trace, arrived, whole, data, most),
        )

    def due(self, whole_before: float, partial_before: float, most: int) -> list[Waiting]:
        """Those whose last part came before these times, oldest first."""
        # The plus sign keeps SQLite from reading all of them by the index, only to sort them.
        where = "+watch = ? AND +failed IS NULL AND arrived <= iif(whole, ?, ?) ORDER BY id LIMIT ?"
        return self._waiting(where, whole_before, partial_before, most)

    def held(self, failed_before: float, most: int) -> list[Waiting]:
        """Those that wait for the provider. The ones that it has failed on come last."""
        return self._waiting("watch = ? AND failed < ? ORDER BY failed, id LIMIT ?", failed_before, most)

    def waiting_after(self, id: int, most: int) -> list[Waiting]:
        """All that have not been checked yet, whether or not they are due."""
        return self._waiting("+watch = ? AND +failed IS NULL AND id > ? ORDER BY id LIMIT ?", id, most)

    def _waiting(self, where: str, *values: float) -> list[Waiting]:
        sql = f"SELECT id, trace, failed, place, data FROM watch_waiting WHERE {where}"
        return [Waiting(*row) for row in self.store.query(sql, self.id, *values)]

    def hold(self, item: Waiting, failed: float) -> None:
        self.store.write("UPDATE watch_waiting SET failed = ? WHERE id = ?", failed, item.id)

    def done_with(self, item: Waiting) -> None:
        """Spans that came while it was graded stay, and are found to be late."""
        size = len(item.data)
        self.store.write("DELETE FROM watch_waiting WHERE id = ? AND length(data) <= ?", item.id, size)
        rest = "UPDATE watch_waiting SET data = substr(data, ?), failed = NULL WHERE id = ?"
        self.store.write(rest, size + 1, item.id)

    def count_waiting(self) -> int:
        return int(self.store.first("SELECT count(*) FROM watch_waiting WHERE watch = ?", self.id)[0])

    def count_held(self) -> int:
        sql = "SELECT count(*) FROM watch_waiting WHERE watch = ? AND failed IS NOT NULL"
        return int(self.store.first(sql, self.id)[0])

    def seen(self, *keys: str) -> dict[str, tuple[int, int]]:
        """The two counts that were last saved under each of these keys of traces or conversations."""
        marks = ", ".join("?" * len(keys))
        sql = f"SELECT key, count, hits FROM watch_seen WHERE watch = ? AND key IN ({marks})"
        return {key: (count, hits) for key, count, hits in self.store.query(sql, self.id, *keys)}

    def see(self, key: str, count: int, hits: int) -> None:
        sql = "INSERT OR REPLACE INTO watch_seen VALUES (?, ?, ?, ?, ?)"
        self.store.write(sql, self.id, key, time.time(), count, hits)

    def add_alarm(self, alarm: str) -> None:
        self.store.write("INSERT INTO watch_alarms VALUES (NULL, ?, ?, ?)", self.id, time.time(), alarm)

    def alarms(self, most: int) -> list[str]:
        """The first and the latest, if there are more than `most`."""
        some = "SELECT * FROM (SELECT id, alarm FROM watch_alarms WHERE watch = ?1 ORDER BY id {} LIMIT ?2)"
        sql = f"{some.format('ASC')} UNION {some.format('DESC')} ORDER BY id"
        return [alarm for _, alarm in self.store.query(sql, self.id, most // 2)]

    def post(self, target: str, payload: str) -> None:
        self.store.write("INSERT INTO watch_outbox VALUES (NULL, ?, ?, 0, 0, ?)", self.id, target, payload)

    def messages(self, target: str, due: float, after: int, most: int) -> list[QueuedMessage]:
        sql = (
            "SELECT id, tries, payload FROM watch_outbox WHERE watch = ? AND target = ? AND due <= ?"
            " AND id > ? ORDER BY id LIMIT ?"
        )
        return [QueuedMessage(*row) for row in self.store.query(sql, self.id, target, due, after, most)]

    def sent(self, message: QueuedMessage) -> None:
        self.store.write("DELETE FROM watch_outbox WHERE id = ?", message.id)

    def send_later(self, message: QueuedMessage, due: float) -> None:
        self.store.write("UPDATE watch_outbox SET tries = tries + 1, due = ? WHERE id = ?", due, message.id)

    def count_messages(self, target: str) -> int:
        sql = "SELECT count(*) FROM watch_outbox WHERE watch = ? AND target = ?"
        return int(self.store.first(sql, self.id, target)[0])
