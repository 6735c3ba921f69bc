"""The numbers that a text states."""

import re
import unicodedata
from decimal import Decimal

_LONG_DASHES = "\u2012\u2013\u2014\u2015\ufe58"
_DASHES = f"-\u2010\u2011\u2212\u02d7\u207b\u208b\u2796\ufe63\uff0d{_LONG_DASHES}"
_SPELLINGS = str.maketrans(
    {"\uff0e": ".", "\u066b": ".", "\u066c": ","} | dict.fromkeys("\u061c\u200b\u200e\u200f\u2060")
)
# Thai, Chinese, Japanese and Korean put no space before a number.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
_IN_A_WORD = rf"[^\W_{_UNSPACED}]"
_CURRENCY = r"(?:[A-Z]{0,2}\\?[$\xa2-\xa5\u0e3f\u20a0-\u20cf\uffe0\uffe1\uffe5]|Rs\.?|USD|EUR|GBP|INR)"
_LATEX_MARK = re.compile(r"(?<=\d)(?:\{([.,])\}|(,)\\!)(?=\d)")
_SEPARATOR = r"(?:[,'\u2019\xa0\u2009\u202f]|\\[,; ])"

_NUMBER = re.compile(
    rf"""
    (?: (?: (?P<dash>[{_DASHES}]) | (?P<word>[负負]|マイナス|\b[Nn]egative[ ]) ) (?:{_CURRENCY}[ ]?)? )?
    (?<!\d) (?<!\d\.)
    (?P<digits>
        (?: \d{{1,3}} (?:{_SEPARATOR}\d{{3}})+ (?!\d)
          | \d{{1,2}} (?:,\d\d){{1,8}} ,\d{{3}} (?!\d)  # lakhs and crores
          | \d+
        ) (?:\.\d+)?
      | (?<!{_IN_A_WORD}) (?<!\.) \.\d+  # the dot of "Rs.500" is no decimal point
    )
    (?: [eE] (?P<power>[{_DASHES}+]?\d{{1,3}}) (?!{_IN_A_WORD}) )?
    """,
    re.VERBOSE,
)
_JOINED = re.compile(rf"(?:{_IN_A_WORD}(?:\*\*|_+)?|\d\.|\d[年月日号時时点])\Z")
_UNIT = re.compile(r"\d( ?[^\d\s]{1,3})\Z")


def numbers_in(text: str) -> list[Decimal]:
    text = _LATEX_MARK.sub(lambda mark: mark[1] or mark[2], text.translate(_SPELLINGS))
    return [_value(found) for found in _NUMBER.finditer(text)]


def _value(found: re.Match[str]) -> Decimal:
    sign = "-" if found["word"] or (found["dash"] and _is_minus(found)) else ""
    power = re.sub(f"[{_DASHES}]", "-", found["power"] or "0")
    return Decimal(f"{sign}{re.sub(_SEPARATOR, '', found['digits'])}e{power}")


def _is_minus(found: re.Match[str]) -> bool:
    """A dash is not a minus sign if it joins a word to the number, marks a range, or is punctuation."""
    before, dash = found.string[max(found.start() - 8, 0) : found.start()], found["dash"]
    if _JOINED.search(before) or before.endswith(dash):
        return False
    if dash in _LONG_DASHES and before.endswith((")", "]", "\u201d")):
        return False
    unit = _UNIT.search(before)
    return not (unit and _is_unit(unit[1]) and found.string.startswith(unit[1], found.end()))


def _is_unit(text: str) -> bool:
    signs = '%\uff05\u2030"\u2032\u2033'
    return all(it in signs or it.isalpha() or unicodedata.category(it) in ("Sc", "So") for it in text.strip())
