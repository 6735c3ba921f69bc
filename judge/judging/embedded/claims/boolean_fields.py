"""Compares a statement with the fields of a record that hold true, false or null.

Word overlap takes "offers parking" as supported by `"parking": false`,
and the model often misses it in a long list.
"""

import re
from collections import Counter

from judge.judging.embedded.claims.passages import Passages
from judge.judging.embedded.claims.terms import NEGATIONS, stem, terms, words

_CONTRAST = re.compile(
    r"[;.]|, and (?=\w+ \w+ \w)|\b(?:but|however|although|though|while|whereas"
    r"|and (?:it|they|the|is|has|offers|does))\b"
    r"|,(?= (?:it|they|the|there)\b| [^,]+ (?:is|are) )",
    re.IGNORECASE,
)


class BooleanFields:
    def __init__(self, passages: Passages) -> None:
        self._flags: dict[tuple[str, ...], set[str]] = {}
        names = {name: words(name) for name, _ in passages.flags if terms(name)}
        openings = Counter(parts[0] for parts in names.values())
        self._elsewhere: set[tuple[str, ...]] = set()
        counts = Counter(name for name, _ in passages.flags)
        for name, flag in passages.flags:
            if parts := names.get(name):
                # A word that opens several names, as in "order paid" and "order sent", need not be said.
                own = tuple(parts[1:] if len(parts) > 1 and openings[parts[0]] > 1 else parts)
                self._flags.setdefault(own, set()).add(flag)
                if len(passages.holders.get(stem(own[-1]), ())) > counts[name]:
                    self._elsewhere.add(own)

    def against(self, statement: str) -> dict[str, float]:
        """A field that the context's prose also mentions counts as disputed, as the prose may be meant."""
        found = dict.fromkeys(("unknown_field", "wrong_field", "disputed_field"), 0.0)
        for clause in _CONTRAST.split(statement) if self._flags else ():
            said = words(clause)
            for name, flags in self._flags.items():
                at = _mention(name, said)
                if at is not None and ("no" if _denied(said, at) else "yes") not in flags:
                    fault = "unknown_field" if flags == {"unknown"} else "wrong_field"
                    found["disputed_field" if name in self._elsewhere else fault] = 1.0
        return found


def _mention(name: tuple[str, ...], said: list[str]) -> int | None:
    """Where a field is named: in full, with or without spaces, or by the last word of a longer name."""
    whole, stems = "".join(name), [stem(part) for part in name]
    for at, word in enumerate(said):
        is_joined = whole in (word, "".join(said[at : at + 2]))
        if is_joined or [stem(each) for each in said[at : at + len(name)]] == stems:
            return at
        if len(name) > 1 and word == name[-1] and terms(word):
            return at
    return None


def _denied(said: list[str], at: int) -> bool:
    after = " ".join(said[at:])
    return not NEGATIONS.isdisjoint(said[:at]) or bool(
        re.search(r"\b(?:(?:is|are) not|unavailable|no$)", after)
    )
