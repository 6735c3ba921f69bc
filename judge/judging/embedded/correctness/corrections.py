"""Removes what an answer takes back, as in "It is 12. Wait, that's wrong: it is 14."."""

import re

from judge.judging.embedded.claims.terms import sentences
from judge.judging.embedded.values.equality import is_among
from judge.judging.embedded.values.find import find_values

_PAUSE = r"(?:wait|hmm+|no|sorry|actually|oh|apologies)\b[,.!:\u2014 -]{1,3}"
_ADMISSION = (
    r"oops|whoops|correction(?=:)|scratch that|my (?:mistake|bad)|on (?:reflection|second thoughts?)"
    r"|I (?:mis(?:read|spoke|counted|calculated)|meant|was wrong|made (?:a mistake|an error))"
    r"|let me (?:redo|correct|recalculate|fix) (?:that|this|myself)"
)
_REVISION = (
    r"that(?:['\u2019]s| is| was) (?:wrong|incorrect|not right)|make that|it should be"
    r"|(?:(?<=wait, )|(?<=actually, ))(?:no(?=[,.:!])|(?=the answer is))"
    r"|(?<=wait, )(?=it(?:['\u2019]s| is)\b)"
)
_CORRECTION = re.compile(
    rf"(?:(?<=[.!?,\u2014] )|(?<=[\n\u2014]))"
    rf"(?:(?:{_PAUSE}){{0,3}}(?:{_ADMISSION})\b|(?:{_PAUSE}){{1,3}}(?:{_REVISION}))",
    re.IGNORECASE,
)
_LONGEST_SENTENCE = 400
_MOST_CORRECTIONS = 5


def without_retracted(answer: str) -> str:
    """Drops the sentence before each correction, and earlier ones that end on the same value."""
    kept = ""
    for _ in range(_MOST_CORRECTIONS):
        found = _CORRECTION.search(answer)
        if not found:
            break
        before, answer = answer[: found.start()], answer[found.end() :].lstrip(",.!: ")
        kept += _without_last_statement(before)
    return kept + answer


def _without_last_statement(text: str) -> str:
    said = [line[slice(*span)] for line in text.splitlines() for span in sentences(line, _LONGEST_SENTENCE)]
    withdrawn = find_values(said[-1])[-1:] if said else []
    standing = [it for it in said[:-1] if not any(is_among(last, withdrawn) for last in find_values(it)[-1:])]
    return "".join(f"{it}\n" for it in standing)
