"""One exact thing that a text states, apart from how it is spelt."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "date", "time", "weekday", "code"]
Day = tuple[int | None, int | None, int | None]
"""Year, month and day. None is a part that the text leaves out."""


@dataclass(frozen=True, slots=True)
class Unit:
    measures: str
    size: float = 1
    system: str = "metric"
    """Only metric and imperial units convert to each other. Each currency is a system of its own."""
    zero: float = 0


@dataclass(frozen=True, slots=True)
class Value:
    """`start` and `end` are characters of the text. Only the fields of its kind are filled."""

    kind: Kind
    text: str
    start: int
    end: int
    weak: bool = False
    """It may not be a value at all, like "one" in "no one". It can match another, but never conflicts."""
    amount: float | None = None
    step: float = 1
    """What the amount's last written digit is worth."""
    units: tuple[Unit, ...] = ()
    """Each way to read its unit: a pound is money or a weight."""
    qualifier: str = ""
    """The period of a rate, or a time zone. Two values that both have one must have the same."""
    range_end: Literal["", "low", "high"] = ""
    days: tuple[Day, ...] = ()
    """Each way to read a date: 03/05/2024 has two."""
    minutes: tuple[int, ...] = ()
    """Each way to read a time, from midnight: 5:30 has two."""
    code: str = ""
    family: str = ""
    """The sort of code, such as "email". Only codes of one sort can stand in each other's place."""

    @property
    def is_year(self) -> bool:
        is_plain = self.kind == "number" and len(self.text) != len("1,000") and not self.units
        return is_plain and self.amount is not None and self.amount % 1 == 0 and 1000 <= self.amount < 2100
