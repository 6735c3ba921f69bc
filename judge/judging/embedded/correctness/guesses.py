"""Recognises an answer that offers the reference as one of several alternatives."""

import re

from judge.judging.embedded.claims.terms import Span
from judge.judging.embedded.correctness.matching import Text
from judge.judging.embedded.correctness.prepared_row import PreparedRow
from judge.judging.embedded.values.equality import competes, is_among

_SEPARATOR = re.compile(r"(,? \bor\b|[,;]\s|\n)", re.IGNORECASE)
_HEDGE = re.compile(r"\b(?:either|maybe|perhaps|possibly|might|could be|may be|not sure)\b", re.IGNORECASE)
_OTHER_NAMES = re.compile(r"\balso (?:known as|called)\b[^.;\n]*", re.IGNORECASE)
_LONGEST_ITEM = 7
_LONGEST_BESIDE = 3
_LONGEST_PLACE = 4
"""Items. "Wembley, London, England" is one answer."""


def count_guesses(row: PreparedRow, mention: Span) -> int:
    """How many alternatives stand in one list with the mention. 0 if it is not one of several."""
    start, end = mention
    opening, rest = row.answer.text[:start].rpartition("\n")[2], row.answer.text[end:].partition("\n")[0]
    sentence = opening + row.answer.text[start:end] + rest
    before = _SEPARATOR.split(opening)[::-1]
    after = _SEPARATOR.split(_OTHER_NAMES.sub("", rest))
    known = row.reference_keys.union(row.question.keys)
    named = Text(row.answer.text[start:end]).values
    # The mention of "115 home runs" is its number, and the other words are beside it.
    for side in (before, after):
        side[0] = " ".join(word for word in side[0].split() if set(Text(word).keys) - row.reference_keys)
    later = _items(after)
    # A list ends with the item after its last "or".
    last = max((at + 1 for at, (separator, _) in enumerate(later) if "or" in separator), default=len(later))
    listed = [*_items(before), *later[:last]]
    rivals = [
        item
        for _, item in listed
        if (item.terms - known or item.firm_values) and not any(is_among(it, item.values) for it in named)
    ]
    if not rivals:
        return 0
    is_bare = (
        not (Text(f"{before[0]} {after[0]}").terms - known)
        and len(listed) == (len(before) + len(after)) // 2 - 1
    )
    if not any("or" in separator.lower() for separator, _ in listed):
        is_guessing = is_bare and len(rivals) >= _LONGEST_PLACE and " and " not in sentence
    elif len(rivals) > 1:
        is_guessing = True
    else:
        # In "30 or 60 days" the first number has no unit of its own.
        has_other_value = any(
            competes(one, other) or (one.kind == other.kind == "number" and not other.units)
            for one in named
            for other in rivals[0].firm_values[:1]
        )
        # "The edge or rim" is one thing in two words. Two names are two things.
        is_name = rivals[0].text.rstrip(" .?").rpartition(" ")[2].istitle()
        is_short = is_name and len(rivals[0].terms - known) <= _LONGEST_BESIDE
        is_guessing = has_other_value or bool(_HEDGE.search(sentence)) or (is_bare and is_short and not named)
    return len(rivals) + 1 if is_guessing else 0


def _items(parts: list[str]) -> list[tuple[str, Text]]:
    """Walks away from the mention until the list turns into prose. `parts` alternate text and separator."""
    items: list[tuple[str, Text]] = []
    follows_comma = parts[1:2] == [", "]
    if len(Text(parts[0]).keys) <= (1 if follows_comma else _LONGEST_BESIDE):
        for separator, text in zip(parts[1::2], parts[2::2], strict=True):
            items.append((separator, Text(text)))
            if len(items[-1][1].keys) > _LONGEST_ITEM:
                break
    return items
