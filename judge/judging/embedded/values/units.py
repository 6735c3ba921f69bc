"""The units and currencies that are told apart, by their English names and symbols."""

import re

from judge.judging.embedded.values.value import Unit

_DAY = 86_400
_MONTH = 365.25 * _DAY / 12
_CALENDAR_DAY, _WORKING_DAY = Unit("time", _DAY), Unit("time", _DAY, "working")
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
_OTHER_CURRENCIES = "EUR GBP JPY CNY INR CHF KRW RUB BRL SEK NOK DKK PLN ZAR AED BTC"


def _money(*codes: str, size: float = 1) -> tuple[Unit, ...]:
    return tuple(Unit("money", size, code) for code in codes)


def _sized(measures: str, system: str, sizes: dict[str, float]) -> dict[str, tuple[Unit, ...]]:
    return {names: (Unit(measures, size, system),) for names, size in sizes.items()}


def _bytes(power: int) -> tuple[Unit, ...]:
    return Unit("data", 1000**power), Unit("data", 1024**power)


_CELSIUS, _FAHRENHEIT = Unit("temperature", zero=273.15), Unit("temperature", 5 / 9, "imperial", 255.372)
_POUND = Unit("mass", 453.59237, "imperial")

CURRENCY_MARKS: dict[str, tuple[Unit, ...]] = {
    **{code: _money(code) for code in (*_DOLLARS, *_OTHER_CURRENCIES.split())},
    **{f"{mark}$": _money(code) for code in _DOLLARS for mark in (code[:2], code, f"{code} ")},
    "$": _money(*_DOLLARS),
    "C$": _money("CAD"),
    "A$": _money("AUD"),
    "R$": _money("BRL"),
    "€": _money("EUR"),
    "£": _money("GBP"),
    "¥": _money("JPY", "CNY"),
    "₩": _money("KRW"),
    "₹": _money("INR"),
    "Rs": _money("INR"),
    "Rs.": _money("INR"),
    "₽": _money("RUB"),
}
"""What can stand before an amount."""

# Names are separated by "|", and may take a plural "s". A calendar unit has several sizes.
_NAMED: dict[str, tuple[Unit, ...]] = {
    "dollar|buck": _money(*_DOLLARS),
    "us dollar|u.s. dollar|american dollar": _money("USD"),
    "canadian dollar": _money("CAD"),
    "australian dollar": _money("AUD"),
    "euro": _money("EUR"),
    "pound": (*_money("GBP"), _POUND),
    "pounds sterling|pound sterling|british pound|quid": _money("GBP"),
    "yen|japanese yen": _money("JPY"),
    "yuan|rmb": _money("CNY"),
    "rupee|indian rupee": _money("INR"),
    "franc|swiss franc": _money("CHF"),
    "peso": _money("MXN"),
    "cent|¢": _money(*_DOLLARS, "EUR", size=0.01),
    "pence": _money("GBP", size=0.01),
    **_sized("share", "metric", {"%|percent|per cent|pct": 0.01, "basis point": 0.0001}),
    "percentage point": (Unit("share", 0.01, "points"),),
    **_sized("time", "metric", {"millisecond|ms": 0.001, "second|sec": 1, "minute|min": 60}),
    **_sized("time", "metric", {"hour|hr|h": 3600, "week|wk": 7 * _DAY, "fortnight": 14 * _DAY}),
    "day": (_CALENDAR_DAY, _WORKING_DAY),
    "calendar day": (_CALENDAR_DAY,),
    "business day|working day|work day|workday|weekday": (_WORKING_DAY,),
    "business hour|working hour": (Unit("time", 3600, "working"), Unit("time", 3600)),
    "month|mo|calendar month": (Unit("time", _MONTH), Unit("time", 30 * _DAY)),
    "year|yr|calendar year": tuple(Unit("time", days * _DAY) for days in (365.25, 365, 364)),
    "decade": (Unit("time", 120 * _MONTH),),
    **_sized("length", "metric", {"nanometre|nanometer|nm": 1e-9, "millimetre|millimeter|mm": 0.001}),
    **_sized("length", "metric", {"centimetre|centimeter|cm": 0.01, "metre|meter|m": 1}),
    **_sized("length", "metric", {"kilometre|kilometer|km": 1000}),
    **_sized("length", "imperial", {"inch|inches": 0.0254, "foot|feet|ft": 0.3048}),
    **_sized("length", "imperial", {"yard|yd": 0.9144, "mile|mi": 1609.344}),
    **_sized("area", "metric", {"square metre|square meter|sq m|m²|m2": 1, "hectare": 1e4}),
    **_sized("area", "metric", {"square kilometre|square kilometer|sq km|km²|km2": 1e6}),
    **_sized("area", "imperial", {"square foot|square feet|sq ft": 0.092903, "acre": 4046.86}),
    **_sized("area", "imperial", {"square mile|sq mi": 2_589_988}),
    **_sized("mass", "metric", {"microgram|mcg|\u00b5g|μg": 1e-6, "milligram|mg": 0.001, "gram|g": 1}),
    **_sized("mass", "metric", {"kilogram|kilo|kg": 1000, "tonne|metric ton": 1e6}),
    "ton": (Unit("mass", 1e6), Unit("mass", 907_185, "imperial")),
    "lb": (_POUND,),
    "ounce|oz": (Unit("mass", _POUND.size / 16, "imperial"), Unit("volume", 3.78541 / 128, "imperial")),
    **_sized("volume", "metric", {"millilitre|milliliter|ml": 0.001, "litre|liter|l": 1}),
    **_sized("volume", "imperial", {"gallon|gal": 3.78541, "cup": 3.78541 / 16}),
    **_sized("volume", "imperial", {"fl oz|fluid ounce": 3.78541 / 128}),
    **_sized("volume", "imperial", {"tablespoon|tbsp": 3.78541 / 256, "teaspoon|tsp": 3.78541 / 768}),
    **_sized("speed", "metric", {"km/h|kph|kmh|km per hour|kilometres per hour|kilometers per hour": 1}),
    **_sized("speed", "metric", {"m/s|metres per second|meters per second": 3.6}),
    **_sized("speed", "imperial", {"mph|miles per hour|miles an hour": 1.609344}),
    "°c|° c|ºc|℃|degrees c|degrees celsius|degree celsius|celsius|degrees centigrade": (_CELSIUS,),
    "°f|° f|ºf|℉|degrees f|degrees fahrenheit|degree fahrenheit|fahrenheit": (_FAHRENHEIT,),
    "kelvin": (Unit("temperature"),),
    "°|º|degree": (Unit("angle"), _CELSIUS, _FAHRENHEIT),
    "byte": _bytes(0),
    "kilobyte|kb|kib": _bytes(1),
    "megabyte|mb|mib": _bytes(2),
    "gigabyte|gb|gib|gig": _bytes(3),
    "terabyte|tb|tib": _bytes(4),
    **_sized("bit rate", "metric", {"kbps|kbit/s": 1e3, "mbps|mbit/s": 1e6, "gbps|gbit/s": 1e9}),
    **_sized("frequency", "metric", {"hertz|hz": 1, "khz": 1e3, "megahertz|mhz": 1e6, "gigahertz|ghz": 1e9}),
    **_sized("power", "metric", {"watt|w": 1, "kilowatt|kw": 1e3, "megawatt": 1e6}),
    **_sized("energy", "metric", {"joule": 1, "kj": 1e3, "wh": 3600, "kwh|kilowatt hour": 3.6e6}),
    **_sized("energy", "imperial", {"calorie|kcal": 4184}),
    **_sized("voltage", "metric", {"volt|v": 1, "kv": 1e3}),
    **_sized("current", "metric", {"amp|ampere": 1, "milliamp": 0.001}),
    **_sized("charge", "metric", {"mah": 1}),
    **_sized("pressure", "metric", {"kpa": 1e3, "bar": 1e5}),
    **_sized("pressure", "imperial", {"psi": 6894.76}),
    "bc|bce|b.c.": (Unit("era", system="BC"),),
}
_UNITS = {name: units for names, units in _NAMED.items() for name in names.split("|")}
_UNITS |= {mark.lower(): units for mark, units in CURRENCY_MARKS.items()}
# After a space these are mostly other words: "5 in a row", "Group 3 C".
_ATTACHED = {"s": "second", "d": "day", "in": "inch", '"': "inch", "p": "pence", "C": "°c", "F": "°f"}


def _any_of(names: list[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    return "|".join(re.escape(name).replace(r"\ ", r"[ -]") for name in longest_first)


CURRENCY_MARK = _any_of(list(CURRENCY_MARKS))
_UNIT = re.compile(
    rf"(?:[ \u00a0\u202f-]?(?i:(?P<name>{_any_of(list(_UNITS))})(?:(?<=[a-z]{{2}})s)?)"
    rf"|(?<=\d)(?P<attached>{_any_of(list(_ATTACHED))}))(?![^\W_])"
)
_PERIODS = "second|minute|hour|day|night|week|month|quarter|year"
_PERIOD = re.compile(
    rf"(?: [a-z]+)?(?: ?(?:/|per )(?:user|seat|person))?,?(?: ?/ ?| (?:per|an?|each|every) )"
    rf"({_PERIODS}|sec|min|hr|mo|yr|annum)\b"
    r"| (hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually)\b",
    re.IGNORECASE,
)
_PERIOD_BY_START = {period[:3]: period for period in _PERIODS.split("|")}
_PERIOD_BY_START |= {"hr": "hour", "mo": "month", "yr": "year", "ann": "year", "dai": "day"}


def unit_at(text: str, at: int) -> tuple[tuple[Unit, ...], int]:
    """The readings of the unit that follows a number, and where it ends. No readings if there is none."""
    found = _UNIT.match(text, at)
    if not found:
        return (), at
    name = found["name"].lower().replace("-", " ") if found["name"] else _ATTACHED[found["attached"]]
    # Matching in any case also admits letters such as the long s, which are in no name.
    return (_UNITS[name], found.end()) if name in _UNITS else ((), at)


def period_at(text: str, at: int) -> str:
    """The period of a rate, as in "$5 a month"."""
    found = _PERIOD.match(text, at)
    start = (found[1] or found[2]).lower()[:3] if found else ""
    return _PERIOD_BY_START.get(start, "")
