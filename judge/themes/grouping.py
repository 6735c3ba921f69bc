"""Groups texts with no key: by their known cause first, and then by the embeddings of what they say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from judge.common.text import one_line
from judge.judging.embedded import embeddings
from judge.stats.bootstrap import Array
from judge.themes.clusters import NO_GROUP, all_alike, cluster, unit
from judge.themes.items import MAX_NAME, Group, Item

_WORD = re.compile(r"[^\W\d_]{3,}")
_PARTICULARS = re.compile(r"""“[^”]*”|"[^"]*"|(?<!\w)'[^']*'(?!\w)|[$#]?\b\d[\d.,:/%-]*""")
_GAP = re.compile(r"(?:\b(?:an?|the) )?\0(?:(?: \w{1,3})? ?\0)*")
_NOTE_WEIGHT = 2
_INPUT_WEIGHT = 0.2
_RARE = 0.1


def group_items(items: Sequence[Item], most: int, seed: int = 0) -> list[Group]:
    """Largest first. An item that fits nothing is in none."""
    by_cause: dict[str, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        by_cause[item.cause].append(at)
    groups = []
    for cause, positions in by_cause.items():
        same = [items[at] for at in positions]
        found = [_by_count(same, range(len(same)))] if same[0].final else _by_meaning(same, most, seed)
        description = cause if same[0].specific or len(by_cause) > 1 else ""
        for it in found:
            members = [positions[at] for at in it.members]
            groups.append(Group(it.name or cause, members, description if it.name else ""))
    return sorted(groups, key=lambda it: (-len(it.members), it.name))[:most]


def _by_count(items: Sequence[Item], among: Iterable[int]) -> Group:
    counts = Counter(item.text for item in items)
    return Group("", sorted(among, key=lambda at: -counts[items[at].text]))


def _by_meaning(items: Sequence[Item], most: int, seed: int) -> list[Group]:
    of_inputs = _embedded([item.input for item in items])
    of_faults = _fault_vectors(items)
    has_text = of_faults.any(axis=1, keepdims=True)
    groups = _groups(unit(of_faults + _INPUT_WEIGHT * of_inputs * has_text), most, seed)
    if len(groups) > 1 or (groups and not items[0].specific and not all_alike(of_faults)):
        found = [Group(_typical_text([items[at] for at in it]), it) for it in groups]
    elif len(by_input := _groups(of_inputs, most, seed)) > 1 and 2 * sum(map(len, by_input)) > len(items):
        # The reasons tell nothing apart, so say which kinds of input fail.
        lead = _typical_text([items[at] for at in groups[0]]) if groups and not items[0].specific else ""
        lead = one_line(lead or items[0].cause, 45)
        found = [Group(f"{lead}, on inputs about {_keywords(items, it)}", it) for it in by_input]
    elif groups and not items[0].specific:
        found = [Group(_typical_text([items[at] for at in groups[0]]), groups[0])]
    else:
        found = []
    placed = {at for it in found for at in it.members}
    if items[0].specific and len(placed) < len(items):
        found.append(_by_count(items, (at for at in range(len(items)) if at not in placed)))
    return found


def _groups(vectors: Array, most: int, seed: int) -> list[list[int]]:
    labels, fit = cluster(vectors, most, seed)
    best_first = np.argsort(-fit.round(5), kind="stable")
    return [best_first[labels[best_first] == it].tolist() for it in np.unique(labels) if it != NO_GROUP]


def _fault_vectors(items: Sequence[Item]) -> Array:
    """Without each text's own subject, so that a wrong price and a wrong date are one kind of fault."""
    usual = Counter(word for item in items for word in _words(f"{item.reason} {item.note}"))
    common = {word for word, count in usual.items() if count > max(_RARE * len(items), 2)}
    reasons, notes = [], []
    for item in items:
        own = _words(item.input) | (_words(item.output) - common)
        reasons.append(_general(item.reason, own))
        notes.append(_general(item.note, own))
    return unit(_embedded(reasons) + _NOTE_WEIGHT * _embedded(notes))


def _general(text: str, own: set[str]) -> str:
    left = _WORD.sub(lambda it: "" if it[0].casefold() in own else it[0], _PARTICULARS.sub("", text))
    return " ".join(left.split()) if _WORD.search(left) else text


def _words(text: str) -> set[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return set(_WORD.findall(text.casefold())).difference(ENGLISH_STOP_WORDS)


def _embedded(texts: Sequence[str]) -> Array:
    """A blank text is all zeros."""
    distinct = {text: at for at, text in enumerate(dict.fromkeys(filter(str.strip, texts)), 1)}
    vectors = np.zeros((len(distinct) + 1, embeddings.SIZE), np.float32)
    if distinct:
        vectors[1:] = embeddings.load().embed(list(distinct))
    return vectors[[distinct.get(text, 0) for text in texts]]


def _typical_text(members: Sequence[Item]) -> str:
    """The shortest first sentence among the most typical, with dots for what is only true of its own row."""
    counts = Counter(
        word for item in members for word in {*_words(item.text), *_PARTICULARS.findall(item.text)}
    )
    shared = {word for word, count in counts.items() if 2 * count > len(members)}

    def sentence(item: Item) -> str:
        text, own = re.split(r"(?<=[.!?;])\s", item.text.strip())[0], _words(item.input) - shared
        text = _PARTICULARS.sub(lambda it: it[0] if it[0] in shared else "\0", text)
        text = _WORD.sub(lambda it: "\0" if it[0].casefold() in own else it[0], text)
        return _GAP.sub("...", text.rstrip(".;"))

    return one_line(min(map(sentence, members[:5]), key=lambda it: (len(_words(it)) < 2, len(it))), MAX_NAME)


def _keywords(items: Sequence[Item], members: Sequence[int]) -> str:
    everywhere = Counter(word for item in items for word in _words(item.input))
    here = Counter(word for at in members for word in _words(items[at].input))
    return ", ".join(sorted(here, key=lambda word: (-(here[word] ** 2) / everywhere[word], word))[:3])
