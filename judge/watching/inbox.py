"""Traces and rows wait in the store until they are graded, so that a restart loses none."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from judge.common.errors import InputError
from judge.files.formats import MAX_ROW_CHARS
from judge.files.trace_rows import packed, salvaged, spans_in
from judge.reader.tracing.conventions import kind_of
from judge.reader.tracing.span import Span
from judge.store.watches import SavedWatch, Waiting
from judge.watching.options import WatchOptions
from judge.watching.records import FileRecord
from judge.watching.state import State

NAMED_BAD_RECORDS = 10


class Inbox:
    def __init__(
        self, saved: SavedWatch, state: State, options: WatchOptions, say: Callable[[str], None]
    ) -> None:
        self._saved, self._state, self._options, self._say = saved, state, options, say
        self._output_mapped = "output" in (options.get("map") or {}) and not options.get("span")
        self._opened, self._bad = time.time(), 0
        self._traces: dict[str, list[Span]] = defaultdict(list)
        self._said_full, self._rows = False, 0
        self.size, self.unsaved = saved.count_waiting(), 0
        self._uncounted = 0

    @property
    def full(self) -> bool:
        return self.size >= self._options["max_backlog"]

    def add(self, found: FileRecord, arrived: float) -> None:
        """Queues a record. `save` commits what is queued."""
        self.unsaved += 1
        if found.values is None:
            self.add_spans(salvaged(found.line.decode(errors="replace")))
            return self.skip(found.place, found.problem)
        try:
            spans = spans_in(found.values, output_mapped=self._output_mapped)
        except InputError as error:
            self.add_spans(salvaged(json.dumps(found.values)))
            return self.skip(found.place, str(error))
        if spans is not None:
            return self.add_spans(spans)
        self._saved.add_row(found.place, json.dumps(found.values))
        self._state.last_arrival = arrived
        self._rows += 1
        return None

    def add_spans(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self._traces[span.trace].append(span)
            self.unsaved += 1

    def skip(self, place: str, problem: str) -> None:
        self._state.counts.bad_records += 1
        self._bad += 1
        if self._bad <= NAMED_BAD_RECORDS:
            rest = " Further bad records are only counted." if self._bad == NAMED_BAD_RECORDS else ""
            self._say(f"Skipped {problem if problem.startswith(place) else f'{place}: {problem}'}{rest}")

    def save(self, arrived: float) -> None:
        """Commits what was added, together with whatever else is queued."""
        for trace, spans in self._traces.items():
            # The spans of a trace that is already graded have no root to wait for.
            whole = any(span.is_root for span in spans) or bool(self._saved.seen(trace))
            self._saved.add_spans(trace, arrived, whole, packed(spans), MAX_ROW_CHARS)
            if self._state.last_arrival != arrived and any(kind_of(span.attributes) for span in spans):
                self._state.last_arrival = arrived  # health checks are not traffic
        added = len(self._traces) + self._rows
        self._traces.clear()
        self.unsaved = self._rows = 0
        self._saved.commit(self._state.model_dump_json())
        self.resize(added)
        if self.full and not self._said_full and not self._options.get("once"):
            self._say(
                f"{self.size:,} traces or rows are waiting, so more are taken only as these are graded."
            )
        self._said_full = self.full or (self._said_full and self.size > self._options["max_backlog"] / 2)

    def resize(self, change: int) -> None:
        """Counting reads the whole backlog, so a large one is counted only once a tenth of it has changed."""
        self.size += change
        self._uncounted += abs(change)
        if self._uncounted * 10 >= self.size:
            self.recount()

    def recount(self) -> None:
        self.size, self._uncounted = self._saved.count_waiting(), 0

    def due(self, most: int, *, ending: bool) -> list[Waiting]:
        """Whole traces that have settled, and those whose root is not worth waiting for any longer."""
        now, wait = time.time(), self._options["max_wait"]
        settled = now if ending or self.full else now - self._options["settle"]
        # While nothing is taken in, and just after a restart, a root may be on its way.
        listened = self._options.get("once") or now - self._opened >= wait
        found = self._saved.due(settled, now - wait if listened and not self.full else 0, most)
        if not found and self.full:
            self.recount()
            if self.full and not self._saved.count_held():
                return self._saved.due(now, now, most)
        return found
