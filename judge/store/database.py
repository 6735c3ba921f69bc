"""The SQLite file: its schema, its version, and how writes reach it."""

import asyncio
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from judge.common.errors import FatalError, InputError

DEFAULT_PATH = Path(".judge/judge.db")
APPLICATION_ID = 0x4A554447  # "JUDG"
BUSY_SECONDS = 60
PAGE_ROWS = 256
COMMIT_WITHIN_SECONDS = 0.05

# One entry per version. A store is brought up to date by the entries that it lacks.
MIGRATIONS = [
    """
    CREATE TABLE prompts (id TEXT PRIMARY KEY, message TEXT NOT NULL);
    CREATE TABLE calls (
        key TEXT NOT NULL UNIQUE, created REAL NOT NULL, model TEXT NOT NULL, prompt TEXT,
        messages TEXT NOT NULL, attempts TEXT NOT NULL, valid INTEGER NOT NULL
    );
    CREATE TABLE spend (job TEXT PRIMARY KEY, usd REAL NOT NULL);
    CREATE TABLE batches (
        id TEXT PRIMARY KEY, job TEXT NOT NULL, service TEXT NOT NULL, size INTEGER NOT NULL,
        sent REAL, remote TEXT
    );
    CREATE TABLE deferred (
        key TEXT NOT NULL, turn INTEGER NOT NULL, batch TEXT NOT NULL, reserved REAL NOT NULL,
        outcome TEXT, used_by TEXT, UNIQUE (key, turn)
    );
    CREATE TABLE labels (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, rater TEXT NOT NULL, queue TEXT NOT NULL,
        seed TEXT NOT NULL, passed INTEGER, note TEXT NOT NULL, created REAL NOT NULL
    );
    CREATE TABLE shown (key TEXT PRIMARY KEY);
    CREATE TABLE splits (key TEXT PRIMARY KEY, split TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE tested (key TEXT PRIMARY KEY);
    CREATE TABLE tunings (name TEXT PRIMARY KEY, current INTEGER NOT NULL);
    CREATE TABLE tuning_versions (
        tuning TEXT NOT NULL, number INTEGER NOT NULL, parent INTEGER, rubric TEXT NOT NULL,
        note TEXT NOT NULL, calls INTEGER NOT NULL, usd REAL, UNIQUE (tuning, number)
    );
    CREATE TABLE tuning_verdicts (
        tuning TEXT NOT NULL, judge TEXT NOT NULL, key TEXT NOT NULL, verdict TEXT NOT NULL,
        UNIQUE (tuning, judge, key)
    );
    CREATE TABLE tuning_results (id INTEGER PRIMARY KEY, tuning TEXT NOT NULL, result TEXT NOT NULL);
    CREATE TABLE sheets (id INTEGER PRIMARY KEY AUTOINCREMENT, created REAL NOT NULL, digest TEXT);
    CREATE TABLE records (
        sheet INTEGER NOT NULL, position INTEGER NOT NULL, place TEXT NOT NULL, cells TEXT NOT NULL,
        UNIQUE (sheet, position)
    );
    CREATE TABLE reports (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, sheet INTEGER, about TEXT NOT NULL, summary TEXT
    );
    CREATE TABLE results (
        report INTEGER NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL, cluster TEXT,
        status TEXT NOT NULL, score REAL, result TEXT NOT NULL,
        UNIQUE (report, position)
    )
    """,
    """
    CREATE TABLE watches (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, state TEXT, cursors TEXT);
    CREATE TABLE watch_waiting (
        id INTEGER PRIMARY KEY, watch INTEGER NOT NULL, trace TEXT, arrived REAL NOT NULL,
        whole INTEGER NOT NULL, failed REAL, place TEXT, data TEXT NOT NULL, UNIQUE (watch, trace)
    );
    CREATE INDEX watch_held ON watch_waiting (watch, failed) WHERE failed IS NOT NULL;
    CREATE TABLE watch_seen (
        watch INTEGER NOT NULL, key TEXT NOT NULL, created REAL NOT NULL, count INTEGER NOT NULL,
        hits INTEGER NOT NULL, PRIMARY KEY (watch, key)
    ) WITHOUT ROWID;
    CREATE TABLE watch_alarms (
        id INTEGER PRIMARY KEY, watch INTEGER NOT NULL, created REAL NOT NULL, alarm TEXT NOT NULL
    );
    CREATE TABLE watch_outbox (
        id INTEGER PRIMARY KEY, watch INTEGER NOT NULL, target TEXT NOT NULL, due REAL NOT NULL,
        tries INTEGER NOT NULL, payload TEXT NOT NULL
    );
    CREATE INDEX watch_letters ON watch_outbox (watch, target)
    """,
]


class Store:
    """A file that several processes can share, or memory when there is no path."""

    def __init__(self, path: str | Path | None = None, *, create: bool = True) -> None:
        self.path = None if path is None or path == ":memory:" else Path(path)
        self._pending: dict[str, list[Sequence[Any]]] = {}
        self._commits, self._commit_by = 0, 0.0
        self._connection: sqlite3.Connection | None = None
        # An agent's thread charges its calls to the job's account.
        self._lock = threading.RLock()
        if self.path and not create and not self.path.exists():
            raise InputError(f"There is no store at {self.path}. Score something first, or give --store.")
        try:
            if self.path and not self.path.parent.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if self.path.parent.name == DEFAULT_PATH.parent.name:
                    self.path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
            self._file = self.path.absolute() if self.path else ":memory:"
            self._prepare()
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"Cannot open the store {self.path}: {error}. Give another --store.") from None

    @property
    def _db(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(
                self._file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._close = weakref.finalize(self, self._connection.close)
            # With WAL this survives a killed process, without a sync for each commit.
            self._connection.execute("PRAGMA synchronous = NORMAL")
        return self._connection

    def release(self) -> None:
        """Closes the file, which is opened again if it is read. A store in memory has nothing to close."""
        with self._lock:
            if self.path and self._connection:
                self._close()
                self._connection = None

    def _prepare(self) -> None:
        if self._version() < len(MIGRATIONS):
            with self.transaction():
                for migration in MIGRATIONS[self._version() :]:
                    for statement in migration.split(";"):
                        self._db.execute(statement)
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        # SQLite does not wait for another process here, as it does elsewhere.
        locked = retry_if_exception(lambda error: "locked" in str(error))
        retrying = Retrying(retry=locked, stop=stop_after_delay(10), wait=wait_random(0, 0.05), reraise=True)
        retrying(self._db.execute, "PRAGMA journal_mode = WAL")

    def _version(self) -> int:
        owner, version, tables = self._db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database. Give another --store.")
        if version > len(MIGRATIONS):
            raise InputError(f"{self.path} was written by a newer release. Upgrade, or give another --store.")
        return int(version)

    def query(self, sql: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._db.execute(sql, values)
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def first(self, sql: str, *values: Any) -> Any:
        """The first row of a query, or None. Any thread may call it."""
        with self._lock:
            return self.query(sql, *values).fetchone()

    def sync_every_write(self) -> None:
        self.query("PRAGMA synchronous = FULL")

    def pages(self, sql: str, *values: Any) -> Iterator[Any]:
        """The rows of a query that selects a position first, and ends in `position > ?`.

        A cursor left open would stop the write-ahead log from being folded back in.
        """
        last = -1
        while rows := self.query(f"{sql} ORDER BY 1 LIMIT {PAGE_ROWS}", *values, last).fetchall():
            yield from rows
            last = rows[-1][0]

    def write(self, sql: str, *values: Any) -> None:
        """Queues a write for the next commit."""
        with self._lock:
            self._pending.setdefault(sql, []).append(values)

    def write_once(self, sql: str, *values: Any) -> None:
        """Like `write`, but does nothing if that same write was the last to be queued with this SQL."""
        with self._lock:
            queued = self._pending.setdefault(sql, [])
            if not queued or queued[-1] != values:
                queued.append(values)

    def commit(self) -> None:
        with self._lock:
            if self._pending:
                self.write_now(self._pending.items())
                self._pending.clear()
                self._commits += 1

    async def committed(self) -> None:
        """Commits, after the other rows that are ready have added their writes to the same transaction."""
        commits = self._commits
        await asyncio.sleep(0)
        if self._commits == commits:
            self.commit()

    async def commit_soon(self) -> None:
        """Commits within a moment. Use it for writes that can be computed again at no cost."""
        if (now := time.monotonic()) >= self._commit_by:
            self.commit()
            self._commit_by = now + COMMIT_WITHIN_SECONDS
            asyncio.get_running_loop().call_later(COMMIT_WITHIN_SECONDS * 1.1, self._commit_on_timer)
            await asyncio.sleep(0)  # rows that never wait must not keep Ctrl-C and the progress bar out

    def _commit_on_timer(self) -> None:
        # What cannot be written stays queued, and the next row's commit reports why.
        with suppress(FatalError):
            self.commit()

    def write_now(self, writes: Iterable[tuple[str, Iterable[Sequence[Any]]]]) -> None:
        with self.transaction():
            for sql, rows in writes:
                self._db.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self._lock, self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> FatalError:
        return FatalError(
            f"Cannot use the store {self.path or 'in memory'}: {error}. What it has saved is kept: "
            "free some disk space or fix its permissions, then run the same command again."
        )
