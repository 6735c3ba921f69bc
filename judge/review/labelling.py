"""One rater's queues and labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from judge.common.errors import InputError
from judge.review.source import ReviewedRows
from judge.review.verdicts import Verdicts
from judge.store import labels
from judge.store.database import Store
from judge.store.labels import NO_NOTE, SETTLED, Entry, NewLabel, Queue
from judge.store.shown import shown_keys

View = Queue | Literal["skipped"]
WORDS = {True: "pass", False: "fail", None: "skip"}
_CHANGED = "This row's labels changed after this page showed it, so nothing was saved."


class QueuedRow(NamedTuple):
    place: int
    queue: Queue


class Stale(InputError):
    """The page was showing a row's labels as they no longer are."""


class Labelling:
    """`seen` is the number of the rater's last entry on a row when the page showed it, or 0 for none."""

    def __init__(self, rows: ReviewedRows, verdicts: Verdicts, store: Store, rater: str, seed: int) -> None:
        self.rows, self.verdicts, self.store, self.rater, self.seed = rows, verdicts, store, rater, seed
        # Unlike a verdict, a lost label cannot be computed again.
        store.sync_every_write()
        self._drawn = labels.random_order(rows.keys, seed)
        self.copies = Counter(rows.keys)
        """How many rows have each key."""

    def entries(self) -> list[Entry]:
        """All raters' labels on these rows. They are read each time, as others may share the store."""
        return [entry for entry in labels.saved_entries(self.store) if entry.key in self.rows.places]

    def own(self, entries: Iterable[Entry] | None = None) -> list[Entry]:
        entries = self.entries() if entries is None else entries
        return [entry for entry in entries if entry.rater == self.rater and entry.queue != SETTLED]

    def count_rows(self, entries: Iterable[Entry]) -> int:
        """The rows that these entries label. A row counts once, and identical rows share a label."""
        return sum(self.copies[key] for key in {it.key for it in entries if it.passed is not None})

    def count_labelled(self, entries: Iterable[Entry]) -> int:
        """The rows that have a label from anyone, or from the file. An even split is none."""
        given = labels.votes(entries)
        decided = sum(
            self.copies[key] for key, it in given.items() if labels.majority(it.values()) is not None
        )
        return decided + sum(self.rows.keys[place] not in given for place in self.rows.given)

    def next(
        self, view: View, entries: Sequence[Entry], mistakes: Sequence[int] | None = None
    ) -> QueuedRow | None:
        """`mistakes` are the rows to offer as disagreements with the judge, in place of all of them."""
        own = self.own(entries)
        if view == "skipped":
            return next((self.turn_of(entry) for entry in own if entry.passed is None), None)
        # A row labelled in another queue is asked again: skipping it would bias the sample.
        done = {entry.key for entry in own if entry.queue == view or view == "uncertain"}
        if view == "disagreements":
            order = [*self.split_rows(entries), *(self.mistakes(entries) if mistakes is None else mistakes)]
        else:
            order = self._drawn if view == "random" else self.verdicts.uncertain
        return next((QueuedRow(place, view) for place in order if self.rows.keys[place] not in done), None)

    def turn_of(self, entry: Entry) -> QueuedRow:
        assert entry.queue != SETTLED
        return QueuedRow(self.rows.places[entry.key], entry.queue)

    def split_rows(self, entries: Iterable[Entry]) -> list[int]:
        """The rows on which raters differ, and which they have not settled."""
        given = labels.votes(entries).items()
        split = (key for key, it in given if "" not in it and len({each.passed for each in it.values()}) > 1)
        return [self.rows.places[key] for key in split]

    def mistakes(self, entries: Iterable[Entry]) -> list[int]:
        """Rows whose label differs from the verdict, most certain first."""
        outcomes = self.verdicts.outcomes
        said = {place: label.passed for place, label in self.rows.given.items() if self.rows.keys[place]}
        for key, raters in labels.votes(entries).items():
            said[self.rows.places[key]] = labels.majority(raters.values())
        against = [
            place
            for place, label in said.items()
            if label is not None and place in outcomes and outcomes[place].passed is (not label)
        ]
        return sorted(against, key=lambda place: -outcomes[place].certainty)

    def label(self, key: str, queue: Queue, passed: bool | None, note: str, seen: int | None = None) -> None:
        """A page that says what it has `seen` showed the earlier note, so there an empty note removes it."""
        removes_note = any(entry.note for entry in self._unchanged(key, seen))
        self._add(key, [NewLabel(queue, self.seed, passed)], note.strip() or NO_NOTE * removes_note, seen)

    def change(self, key: str, passed: bool | None, note: str, seen: int) -> None:
        """Corrects the label, or with None only the note.

        Once the judge has disputed a label, a change is a second look, which leaves the random sample alone.
        """
        if not (earlier := self._unchanged(key, seen)):
            raise InputError("You have no label on that row. Reload the page.")
        # A correction keeps the seed of its label, which says what random order the row came from.
        latest = current_entry(earlier)
        if passed is None or passed == latest.passed:
            new = [NewLabel(latest.queue, latest.seed, latest.passed)]
        elif key in shown_keys(self.store) or any(it.queue == "disagreements" for it in earlier):
            new = [NewLabel("disagreements", self.seed, passed)]
        else:
            new = [NewLabel(it.queue, it.seed, passed) for it in earlier]
        self._add(key, new, note.strip() or NO_NOTE, seen)

    def settle(self, key: str, passed: bool, note: str, seen: int) -> None:
        """Here `seen` is the last entry of any rater."""
        self._add(key, [NewLabel(SETTLED, self.seed, passed)], note.strip() or NO_NOTE, seen)

    def undo(self, id: int) -> Entry:
        entry = self.entry(id)
        self._unchanged(entry.key, id)
        if not labels.remove_entry(self.store, entry):
            raise Stale(_CHANGED)
        return entry

    def entry(self, id: int) -> Entry:
        for entry in self.own():
            if entry.id == id:
                return entry
        raise InputError("That label is gone, or is not yours. Reload the page.")

    def _add(self, key: str, new: Sequence[NewLabel], note: str, seen: int | None) -> None:
        self._require_row(key)
        if not labels.add_entries(self.store, key, self.rater, new, note, seen):
            raise Stale(_CHANGED)

    def _require_row(self, key: str) -> None:
        if key not in self.rows.places:
            raise InputError("That row is not among those under review. Reload the page.")

    def _unchanged(self, key: str, seen: int | None) -> list[Entry]:
        """The rater's entries on the row, unless another tab has changed them."""
        self._require_row(key)
        earlier = [it for it in self.own() if it.key == key] if seen is not None else []
        if seen is not None and seen != (earlier[-1].id if earlier else 0):
            done = f"marked this row {WORDS[earlier[-1].passed]}" if earlier else "undid this row's label"
            raise Stale(
                f"You {done} in another tab, so nothing was saved here. The row is shown as it is now."
            )
        return earlier


def current_entry(entries: Sequence[Entry]) -> Entry:
    """Of one rater's entries on a row: the last label, or a skip if there is none."""
    return next((entry for entry in reversed(entries) if entry.passed is not None), entries[-1])
