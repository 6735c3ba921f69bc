"""A row's human label: pass or fail, a grade on a stated scale, or one of those for each rater."""

import re
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from judge.common.errors import InputError
from judge.common.text import as_text
from judge.files.cells import blank, number, structure
from judge.files.layout import Layout
from judge.files.read import Record

LABEL_WORDS = {"yes": 1.0, "pass": 1.0, "true": 1.0, "no": 0.0, "fail": 0.0, "false": 0.0}
_END = r"(-?\d{1,9}(?:[.,]\d{1,9})?)"
_RANGE = re.compile(rf"\s*{_END}\s*(?:-|\N{{EN DASH}}|\.\.|to|:)\s*{_END}\s*", re.ASCII)

Span = str | tuple[float, float]
"""The ends of a scale, as in "1-5" or (1, 5)."""


def read_span(given: Span, flag: str) -> tuple[float, float]:
    found = _RANGE.fullmatch(given if isinstance(given, str) else " to ".join(map(str, given)))
    low, high = (float(end.replace(",", ".")) for end in found.groups()) if found else (0, 0)
    if low >= high:
        raise InputError(f"{flag} must give the lowest and the highest value, such as 1-5, not {given!r}.")
    return low, high


@dataclass(frozen=True)
class Scale:
    """Grades from `low` to `high`, of which `passing` is the lowest that passes."""

    low: float
    high: float
    passing: float

    @classmethod
    def of(cls, scale: Span | None, pass_grade: float | None = None) -> "Scale | None":
        """Without `pass_grade`, the whole grades above the middle pass: 4 and 5 of 1-5."""
        if scale is None:
            if pass_grade is not None:
                raise InputError("--pass-grade needs the scale that it is on, such as --scale 1-5.")
            return None
        low, high = read_span(scale, "--scale")
        passing = min((low + high) // 2 + 1, high) if pass_grade is None else pass_grade
        if not low < passing <= high:
            raise InputError(f"--pass-grade must be above {low:g} and at most {high:g}, not {passing:g}.")
        return cls(low, high, passing)

    def __str__(self) -> str:
        return f"grades from {self.low:g} to {self.high:g}, of which {self.passing:g} and above pass"


class Label(NamedTuple):
    passed: bool | None
    """None when the row has no label, or its raters are evenly split."""
    grade: float | None = None
    """On a scale: the label, or else the mean of the raters' grades."""
    ratings: tuple[float, ...] = ()
    """What each rater gave: a grade, or 1 for a pass and 0 for a fail."""


def has_labels(layout: Layout) -> bool:
    return layout.has("label") or layout.has("labels")


def read_label(layout: Layout, record: Record, scale: Scale | None = None) -> Label:
    """The row's `label`, or without one the majority of its `labels`."""
    field = "labels"
    try:
        ratings = tuple(_rating(each, scale) for each in _raters(layout.get(field, record)))
        field = "label"
        own = layout.get(field, record)
        votes = ratings if blank(own) else (_rating(own, scale),)
    except InputError as error:
        if field not in layout.columns:
            raise
        place = f"{layout.name}, {record.place}, column {layout.columns[field]!r}"
        raise InputError(f"{place}: {error}") from None
    lead = sum(1 if vote >= (scale.passing if scale else 1) else -1 for vote in votes)
    return Label(lead > 0 if lead else None, fmean(votes) if scale and votes else None, ratings)


def _raters(value: Any) -> list[Any]:
    """A list, an object keyed by rater, or text such as `yes, no, yes`."""
    value = structure(value)
    if isinstance(value, dict):
        value = list(value.values())
    elif isinstance(value, str):
        # Beside another separator, a comma is a decimal one.
        value = re.split(r"[;|\n]" if re.search(r"[;|\n]", value) else r"[,\s]", value.strip().strip("[]"))
    return [each for each in (value if isinstance(value, list) else [value]) if not blank(each)]


def _rating(value: Any, scale: Scale | None) -> float:
    text = as_text(value).strip()
    if not scale and (word := LABEL_WORDS.get(text.casefold())) is not None:
        return word
    try:
        given = number(text)
    except InputError:
        given = None
    if given is not None and (scale.low <= given <= scale.high if scale else given in (0, 1)):
        return given
    if scale:
        raise InputError(
            f"{text[:40]!r} is not a grade from {scale.low:g} to {scale.high:g}. "
            "Correct it, leave it blank, or change --scale."
        )
    fix = "or leave it blank" if given is None else "or state the scale of the grades, such as --scale 1-5"
    raise InputError(f"{text[:40]!r} is not a label. Use 0/1, yes/no, pass/fail or true/false, {fix}.")
