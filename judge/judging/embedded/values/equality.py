"""Whether two values are the same, and whether one stands in the place of another."""

import math
import re
from collections.abc import Iterable
from itertools import product

from judge.judging.embedded.values.value import Day, Unit, Value

_CONVERTIBLE = {"metric", "imperial"}
_CONVERSION_ERROR = 0.03
_ROUNDING_ERROR = 0.1
_NEAR_YEARS = 3
_ROMAN_LETTERS = {"i": 1, "v": 5, "x": 10}


def is_among(value: Value, values: Iterable[Value]) -> bool:
    return any(gives(other, value) for other in values)


def gives(found: Value, wanted: Value) -> bool:
    """Whether `found` states `wanted`. A full date gives its year, and a year does not give a full date."""
    if found.qualifier and wanted.qualifier and found.qualifier != wanted.qualifier:
        return False
    if wanted.is_year and found.kind == "date":
        return any(year == wanted.amount for year, _, _ in found.days)
    if found.kind != wanted.kind:
        return _is_number_of(found, wanted) or _is_number_of(wanted, found)
    if found.kind == "number":
        return _same_amount(found, wanted)
    if found.kind == "date":
        return any(_gives_day(*pair) for pair in _readings(found.days, wanted.days))
    if found.kind == "time":
        return not set(found.minutes).isdisjoint(wanted.minutes)
    return found.code == wanted.code


def competes(one: Value, other: Value) -> bool:
    """Whether two values are of one sort, so that a text which gives one in place of the other is wrong."""
    if "date" in (one.kind, other.kind):
        return _days_differ(_as_days(one), _as_days(other))
    if one.kind != other.kind:
        return False
    if one.kind != "number":
        return one.family == other.family or {one.family, other.family} == {"letter", "symbol"}
    if one.units and other.units:
        return one.amount == other.amount or any(
            a.measures == b.measures for a, b in product(one.units, other.units)
        )
    return not one.units and not other.units and one.is_year == other.is_year


def nearness(one: Value, other: Value) -> float:
    """From 0 to 1, for two values that compete. Only dates, and amounts in one unit, can be near."""
    days, other_days = _as_days(one), _as_days(other)
    if days and other_days:
        year, other_year = days[0][0], other_days[0][0]
        return 1 / (1 + abs(year - other_year) / _NEAR_YEARS) if year and other_year else 0
    if one.amount and other.amount and one.units == other.units:
        return max(min(one.amount / other.amount, other.amount / one.amount), 0) ** 2
    return 0


def is_rounded_from(value: Value, values: Iterable[Value]) -> bool:
    """Whether the value is one of these with fewer digits, as 1.2 million is of 1,234,567."""
    if not value.amount or value.is_year:
        return False
    step = value.step
    while step >= 1 and value.amount % (step * 10) == 0:
        step *= 10
    error = min(step / 2, abs(value.amount) * _ROUNDING_ERROR)
    return any(
        other.amount is not None and other.step < step and abs(other.amount - value.amount) <= error
        for other in values
        if not value.units or not other.units or not set(value.units).isdisjoint(other.units)
    )


def _same_amount(one: Value, other: Value) -> bool:
    assert one.amount is not None and other.amount is not None
    if one.units and other.units and one.units != other.units:
        return any(_converts(one, a, other, b) for a, b in product(one.units, other.units))
    if bool(one.units) != bool(other.units):
        measured, bare = (one, other) if one.units else (other, one)
        assert measured.amount is not None and bare.amount is not None
        unit = measured.units[0]
        if (
            unit.measures == "share"
            and bare.amount < 1
            and math.isclose(measured.amount * unit.size, bare.amount)
        ):
            return True
        # "A week" does not state the number 1.
        if measured.weak:
            return False
    return math.isclose(one.amount, other.amount, rel_tol=1e-15, abs_tol=1e-12)


def _converts(one: Value, unit: Unit, other: Value, other_unit: Unit) -> bool:
    assert one.amount is not None and other.amount is not None
    if unit.measures != other_unit.measures:
        return False
    first, second = one.amount * unit.size + unit.zero, other.amount * other_unit.size + other_unit.zero
    if unit.system == other_unit.system:
        return math.isclose(first, second)
    # Between metric and imperial, people round.
    error = min(max(one.step * unit.size, other.step * other_unit.size) / 2, abs(first) * _CONVERSION_ERROR)
    return {unit.system, other_unit.system} == _CONVERTIBLE and abs(first - second) <= error


def _is_number_of(number: Value, code: Value) -> bool:
    """As 1045 is of ORD-1045, 2.1 of v2.1, and 5 of the V in "Henry V"."""
    if number.kind != "number" or code.kind != "code" or number.units:
        return False
    if code.family == "letter":
        return _ROMAN_LETTERS.get(code.code) == number.amount
    digits = re.fullmatch(r"[A-Z]+-(\d+)|[A-Z]+(\d{3,})|v([\d.]+)", code.text)
    return digits is not None and number.text in digits.groups()


def _readings(one: tuple[Day, ...], other: tuple[Day, ...]) -> Iterable[tuple[Day, Day]]:
    """Two dates in digits alone are read in the same order, so 03/05/2024 is not 05/03/2024."""
    return zip(one, other, strict=True) if len(one) == len(other) else product(one, other)


def _gives_day(found: Day, wanted: Day) -> bool:
    # People leave out a year that is understood.
    if found[0] is None and found[2] is not None and wanted[2] is not None:
        return found[1:] == wanted[1:]
    return all(part is None or part == given for given, part in zip(found, wanted, strict=True))


def _as_days(value: Value) -> tuple[Day, ...]:
    return ((int(value.amount or 0), None, None),) if value.is_year else value.days


def _days_differ(one: tuple[Day, ...], other: tuple[Day, ...]) -> bool:
    differ = [
        any(a and b and a != b for a, b in zip(first, second, strict=True))
        for first, second in _readings(one, other)
    ]
    return bool(differ) and all(differ)
