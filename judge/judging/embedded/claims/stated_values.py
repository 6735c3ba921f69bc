"""Compares the numbers, dates, times and codes of a statement with those of its source."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from judge.judging.embedded.claims.passages import Passages, Support
from judge.judging.embedded.claims.terms import terms, words
from judge.judging.embedded.values.equality import competes, is_among, is_rounded_from
from judge.judging.embedded.values.find import find_values
from judge.judging.embedded.values.value import Value

_NEAR = 60
_LABEL = re.compile(r"\b(?:passages?|sources?|steps?|option)(?: \d+,?)*(?: and)? $", re.IGNORECASE)
_SWEEPING = re.compile(
    r"\b(?:unlimited|no limit|every ?day|daily|always|any ?time|around the clock|24/7|year.round|forever"
    r"|lifetime|indefinitely|instant(?:ly)?|immediately|same.day|(?<!-)free|no (?:extra )?(?:cost|charge))\b",
    re.IGNORECASE,
)
_CONVERSION = re.compile(r"\s*(?:\(|/|or)\s*(?:about|approximately|around|roughly|~)?\s*")


@dataclass(slots=True)
class StatedValues:
    """A statement's values, sorted by whether the source gives them."""

    given: list[Value] = field(default_factory=list)
    absent: list[Value] = field(default_factory=list)
    changed: list[tuple[Value, Value]] = field(default_factory=list)
    """An absent value, and the one that the source has in its place."""
    moved: list[tuple[Value, Value]] = field(default_factory=list)
    """A value that the source gives only of something else, and the one that it has in this place."""


class SourceValues:
    def __init__(self, passages: Passages, question: str) -> None:
        self._passages = passages
        self._asked = find_values(question)

    @cached_property
    def _everywhere(self) -> list[Value]:
        found = (value for line in self._passages.lines for value in find_values(line.text))
        return list({(value.text, value.units, value.qualifier): value for value in found}.values())

    def compare(self, text: str, support: Support) -> StatedValues:
        figures = StatedValues()
        stated = find_values(text)
        firm = [value for value in stated if _is_firm(value, text)]
        if not firm:
            return figures
        read = find_values(support.text)
        closest = support.closest.text if support.closest else ""
        nearest = find_values(closest)
        unspaced = {one + other for one, other in pairwise(re.findall(r"\w+", support.text))}
        for before, value in zip([None, *firm], firm, strict=False):
            is_spaced_out = value.kind == "code" and value.text.isalnum() and value.text in unspaced
            if (
                is_spaced_out
                or _is_given(value, nearest)
                or (before in figures.given and _converts(before, value, text))
            ):
                figures.given.append(value)
            elif _is_given(value, read) or _is_given(value, self._everywhere) or is_among(value, self._asked):
                figures.given.append(value)
                if rival := _rival(value, text, stated, closest, nearest):
                    figures.moved.append((value, rival))
            else:
                figures.absent.append(value)
                rival = _rival(value, text, stated, closest, nearest)
                if rival := rival or _rival(value, text, stated, support.text, read):
                    figures.changed.append((value, rival))
        return figures


def respelt(text: str, source: str) -> str:
    """With dates and times as the source writes them: the model cannot tell that 3 PM is 15:00."""
    stated = [value for value in find_values(text) if value.kind in ("date", "time")]
    given = find_values(source) if stated else []
    for value in reversed(stated):
        same = [it.text for it in given if it.kind == value.kind and is_among(value, [it])]
        if same and not any(set(words(value.text)) <= set(words(each)) for each in same):
            text = f"{text[: value.start]}{same[0]}{text[value.end :]}"
    return text


def widened(text: str, support: Support) -> tuple[str, Value] | None:
    """A word such as "unlimited" that the source lacks, and the value that its closest line gives instead."""
    sweeping = [it for it in _SWEEPING.findall(text) if it.casefold() not in support.text.casefold()]
    if not sweeping or not support.closest:
        return None
    stated = find_values(text)
    dropped = (it for it in find_values(support.closest.text) if not it.weak and not is_among(it, stated))
    value = next(dropped, None)
    return (sweeping[0], value) if value else None


def is_restated(word: str, text: str, source: str) -> bool:
    """Whether the word is part of a value that the source gives, as "hour" is of "60 minutes"."""
    holders = [value for value in find_values(text) if word in words(value.text)]
    given = [value for value in find_values(source) if value.units]
    return any(value.units and not value.qualifier and is_among(value, given) for value in holders)


def _is_firm(value: Value, text: str) -> bool:
    """Whether it is a real value: not the number of a passage or a step, nor "a third review"."""
    is_label = _LABEL.search(text[max(value.start - _NEAR, 0) : value.start])
    return not (value.weak or is_label or (value.text.lower().startswith("a ") and not value.units))


def _is_given(value: Value, values: list[Value]) -> bool:
    is_copied = any((it.text, it.qualifier) == (value.text, value.qualifier) for it in values)
    return is_copied or is_among(value, values) or is_rounded_from(value, values)


def _converts(before: Value | None, value: Value, text: str) -> bool:
    """As in "350°F (175°C)". People round these more freely than a value that stands alone."""
    if not (
        before and before.units and value.units and _CONVERSION.fullmatch(text[before.end : value.start])
    ):
        return False
    one, other = before.units[0], value.units[0]
    if one.measures != other.measures or one.system == other.system:
        return False
    first, second = (before.amount or 0) * one.size + one.zero, (value.amount or 0) * other.size + other.zero
    return abs(first - second) <= abs(first) * (0.02 if one.zero or other.zero else 0.1)


def _rival(value: Value, text: str, stated: list[Value], source: str, given: list[Value]) -> Value | None:
    """The value that this one replaces. Two bare numbers are rivals only if they share a neighbour."""
    beside = _beside(value, text)
    rivals = [it for it in given if not it.weak and competes(value, it) and not is_among(it, stated)]
    if value.kind == "number" and not value.units and not value.is_year:
        rivals = [rival for rival in rivals if beside & _beside(rival, source)]

    def likeness(rival: Value) -> int:
        return len(beside & _beside(rival, source)) + len(_leading(value, text) & _leading(rival, source))

    return max(rivals, key=likeness, default=None)


def _leading(value: Value, text: str) -> set[str]:
    return set(words(text[max(value.start - _NEAR, 0) : value.start])[-2:])


def _beside(value: Value, text: str) -> set[str]:
    before, after = text[max(value.start - _NEAR, 0) : value.start], text[value.end : value.end + _NEAR]
    return {*terms(before)[-2:], *terms(after)[:2]}
