"""The lists of labelled rows: a rater's own, and those on which raters differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.evidence.evidence import Evidence
from judge.review.labelling import WORDS, Labelling, current_entry
from judge.store.labels import Entry, majority, votes


class OwnLabel(NamedTuple):
    place: int
    entry: Entry
    seen: int
    in_sample: bool | None
    """The label in the random sample, which a second look does not change."""


class Dispute(NamedTuple):
    place: int
    key: str
    raters: list[Entry]
    in_file: list[bool]
    """What the file's raters said, for a row that no rater here has labelled."""
    settled: Entry | None
    label: bool | None
    seen: int


class Disputes(NamedTuple):
    shared: int
    """The rows that more than one rater has labelled."""
    disputes: list[Dispute]
    """The unsettled ones first."""


def own_labels(labelling: Labelling, search: str, only: str) -> Iterator[OwnLabel]:
    """The newest first. `search` reads ids, notes and the rows. `only` is a label, "noted" or empty."""
    by_key = defaultdict[str, list[Entry]](list)
    for entry in labelling.own():
        by_key[entry.key].append(entry)
    words = search.casefold().split()
    for key, entries in sorted(by_key.items(), key=lambda it: -it[1][-1].id):
        entry, place = current_entry(entries), labelling.rows.places[key]
        if only not in ("", WORDS[entry.passed], "noted" * bool(entry.note)):
            continue
        text = f"{entry.note} {_text(labelling, place)}".casefold() if words else ""
        if all(word in text for word in words):
            in_sample = next((it.passed for it in entries if it.queue == "random"), None)
            yield OwnLabel(place, entry, entries[-1].id, in_sample)


def _text(labelling: Labelling, place: int) -> str:
    _, case, run = labelling.rows[place]
    it = Evidence.of(case, run)
    texts = [it.input, it.output, *it.reference, *it.context, *it.chat, *(it.steps or ()), *(it.log or ())]
    return " ".join([case.name, *texts])


def raters(labelling: Labelling, entries: Sequence[Entry]) -> Disputes:
    rows, given = labelling.rows, votes(entries)
    latest = {entry.key: entry.id for entry in entries}
    shared, disputes = 0, []
    for place in sorted({*(rows.places[key] for key in given), *rows.rated}):
        key = rows.keys[place] or ""
        here = given.get(key, {})
        own = [entry for rater, entry in here.items() if rater]
        in_file = [] if own else rows.rated.get(place, [])
        said = [entry.passed for entry in own] or in_file
        shared += len(said) > 1
        if len(set(said)) > 1 or "" in here:
            in_use = rows.given[place].passed if place in rows.given else None
            label = majority(here.values()) if here else in_use
            disputes.append(Dispute(place, key, own, in_file, here.get(""), label, latest.get(key, 0)))
    return Disputes(shared, sorted(disputes, key=lambda it: it.settled is not None))
