"""Labels given in `judge review`, and which of them are a random sample."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import takewhile
from typing import Final, Literal, NamedTuple

from judge.store.database import Store

Queue = Literal["random", "uncertain", "disagreements"]
SETTLED: Final = "settled"
"""In place of a queue: the label that raters who differed have agreed on. It overrules theirs."""
NO_NOTE = " "
"""A note that was removed. An empty one leaves the rater's earlier note on the row as it is."""
Keys = Sequence[str | None]
"""The `row_key` of each row of a file. A run that did not complete has None: it fails whatever its label."""


class Entry(NamedTuple):
    id: int
    key: str
    rater: str
    queue: Queue | Literal["settled"]
    seed: int
    passed: bool | None
    """None is a skip."""
    note: str
    created: float


class Sample(NamedTuple):
    labels: dict[int, bool]
    """By the row's place in the keys."""
    undecided: int
    """Rows that were drawn, and were skipped or have evenly split raters."""
    waiting: int
    """Labels that do not count yet, because rows that come earlier in the draw have none."""
    copies: int
    """Rows that took their label from an identical one."""

    def notes(self) -> list[str]:
        undecided = (
            f"Rows of the random sample that were skipped, or whose raters are evenly split: "
            f"{self.undecided:,}. The corrected rate assumes that they are like the others."
        )
        waiting = (
            f"Random labels that do not count yet: {self.waiting:,}. These rows are not those that they were "
            "drawn from; label on in the random queue, and they count again as the draw reaches them."
        )
        copies = f"Sampled rows that share the label of an identical row: {self.copies:,}."
        return (
            [undecided] * bool(self.undecided) + [waiting] * bool(self.waiting) + [copies] * bool(self.copies)
        )


class NewLabel(NamedTuple):
    queue: Queue | Literal["settled"]
    seed: int
    passed: bool | None


def add_entries(
    store: Store, key: str, rater: str, labels: Sequence[NewLabel], note: str, seen: int | None = None
) -> bool:
    """Saves all of the labels, or none and returns False if the row's last entry is no longer `seen`.

    That is the rater's own last entry, or anyone's when the row is being settled. 0 stands for no entry.
    """
    with store.transaction():
        whose = None if labels[0].queue == SETTLED else rater
        if seen is not None and _last_entry(store, key, whose) != seen:
            return False
        for queue, seed, passed in labels:
            values = key, rater, queue, str(seed), passed, note, time.time()
            store.query("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)
    return True


def remove_entry(store: Store, entry: Entry) -> bool:
    """Removes nothing, and returns False, unless it is still the rater's last entry on its row."""
    with store.transaction():
        if _last_entry(store, entry.key, entry.rater) != entry.id:
            return False
        store.query("DELETE FROM labels WHERE id = ?", entry.id)
    return True


def _last_entry(store: Store, key: str, rater: str | None) -> int:
    sql = "SELECT max(id) FROM labels WHERE key = ?1 AND (?2 IS NULL OR rater = ?2 AND queue != ?3)"
    return store.first(sql, key, rater, SETTLED)[0] or 0


def saved_entries(store: Store) -> list[Entry]:
    """Oldest first: each rater's latest label on each row in each queue. Undo brings back the one before.

    A rater has one note on a row: the last that they wrote, in whichever queue.
    """
    latest, notes = {}, {}
    for row in store.query("SELECT * FROM labels ORDER BY id").fetchall():
        _, key, rater, queue, _, _, note, _ = row
        latest[key, rater, queue] = row
        if note:
            notes[key, rater, queue == SETTLED] = note.strip()
    entries = []
    for id, key, rater, queue, seed, passed, _, created in sorted(latest.values()):
        label, note = None if passed is None else bool(passed), notes.get((key, rater, queue == SETTLED), "")
        entries.append(Entry(id, key, rater, queue, int(seed), label, note, created))
    return entries


def votes(entries: Iterable[Entry]) -> dict[str, dict[str, Entry]]:
    """By row key and rater: the latest label. A settled label is under "", which is no rater's name."""
    found: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        if entry.passed is not None:
            found[entry.key]["" if entry.queue == SETTLED else entry.rater] = entry
    return dict(found)


def majority(entries: Iterable[Entry]) -> bool | None:
    entries = list(entries)
    settled = [entry for entry in entries if entry.queue == SETTLED]
    lead = sum(1 if entry.passed else -1 for entry in settled or entries)
    return lead > 0 if lead else None


def random_order(keys: Keys, seed: int) -> list[int]:
    """The order comes from the rows' content, so moving or adding other rows does not change it."""
    copies, turns = Counter[str](), {}
    for place, key in enumerate(keys):
        if key:
            copies[key] += 1
            turns[place] = blake2b(f"{seed} {key} {copies[key]}".encode(), digest_size=8).digest()
    return sorted(turns, key=turns.__getitem__)


def random_sample(entries: Iterable[Entry], keys: Keys) -> Sample:
    """Only an unbroken start of the random order is a random sample of these rows.

    Otherwise the labels of an older file would count as a sample of a new one that shares some rows.
    """
    present, entries = set(keys), list(entries)
    answered = [entry for entry in entries if entry.queue == "random" and entry.key in present]
    seen = {entry.key for entry in answered}
    given = votes([*answered, *(it for it in entries if it.queue == SETTLED and it.key in seen)])
    drawn = {
        place: keys[place] or ""
        for seed in {entry.seed for entry in answered}
        for place in takewhile(lambda place: keys[place] in seen, random_order(keys, seed))
    }
    decided = {place: majority(given.get(key, {}).values()) for place, key in drawn.items()}
    labels = {place: label for place, label in decided.items() if label is not None}
    copies = len(labels) - len({drawn[place] for place in labels})
    return Sample(labels, len(drawn) - len(labels), len(given.keys() - drawn.values()), copies)
