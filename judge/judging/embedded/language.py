"""Detects text that the English models cannot read. Names, numbers, code and short answers are allowed."""

import re
import unicodedata

_SAMPLE = 4000
_CODE = re.compile(r"(?s:```.*?(?:```|$))|`[^`\n]*`|(?m:^.*[;{}]$)|(?<!\S)\S*(?:[_=<>{}\\@]|://)\S*")
_WORD = re.compile(r"[^\W\d_]+")
# Frequent in English, and rare in other languages that use its letters.
_ENGLISH = frozenset(
    """about after and are been before but by can could does from had has have his how if into it its not of
    our she should than that the their there these they this to were what when where which who with
    would you your""".split()  # noqa: SIM905
)
_ENGLISH_SHARE = 0.12
_FEWEST_WORDS = 4
_PLAIN_SHARE = 0.3
"""The least share of lower-case words. A text with fewer is a list of names."""
_FEWEST_OTHER_LETTERS = 4
_WHY = "The text is not in English."
_NO_LANGUAGE = "zxx"
_MARGIN = 15
"""In log-likelihood: how much better than English another language must fit."""


def unreadable(text: str) -> str | None:
    """Why the text cannot be judged, or None if it can."""
    third = _SAMPLE // 3
    if len(text) > _SAMPLE:
        text = " ".join((text[:third], text[len(text) // 2 :][:third], text[-third:]))
    words = _WORD.findall(_CODE.sub(" ", text))
    if sum(word.lower() in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return None
    letters = "".join(words)
    foreign = sum(not letter.isascii() and "LATIN" not in unicodedata.name(letter, "") for letter in letters)
    if foreign >= _FEWEST_OTHER_LETTERS and foreign * 3 > len(letters):
        return _WHY
    latin = [word for word in words if "LATIN" in unicodedata.name(word[0], "")]
    if len(latin) < _FEWEST_WORDS or sum(map(str.islower, latin)) < _PLAIN_SHARE * len(latin):
        return None
    # Loading the identifier takes seconds, so it is asked only now.
    import py3langid

    fits = dict(reversed(py3langid.rank(" ".join(latin))))
    return _WHY if max(fits.values()) - max(fits["en"], fits[_NO_LANGUAGE]) > _MARGIN else None
