"""Finds every value in a text."""

from judge.judging.embedded.values.codes import addresses, codes
from judge.judging.embedded.values.dates import dates, times, weekdays
from judge.judging.embedded.values.numbers import numbers
from judge.judging.embedded.values.value import Value


def find_values(text: str) -> list[Value]:
    """In order. A range gives both of its ends. List numbers and citation marks are not values."""
    found: list[Value] = []
    # Each finder sees only what the ones before it left, so the 3 of "3 May" is not also a number.
    for find in (addresses, dates, times, weekdays, codes, numbers):
        new = list(find(text))
        text = blanked(text, new, "\0")
        found += new
    return sorted(found, key=lambda value: value.start)


def blanked(text: str, values: list[Value], filler: str = " ") -> str:
    """The text with each character of the values replaced."""
    if not values:
        return text
    characters = list(text)
    for value in values:
        characters[value.start : value.end] = filler * (value.end - value.start)
    return "".join(characters)
