"""Finds a word that replaces its opposite in a near copy of the source. The model often misses these."""

from judge.judging.embedded.claims.terms import words

_OPPOSITES = """
before after during | above over exceeding / below under | most maximum / least minimum | more higher
greater / less fewer lower | rose rise rises increased increase increases grew up / fell fall falls
decreased decrease decreases dropped down | start starts started begin begins / stop stops stopped end
ends | first / last | open opens opened / closed closes | enabled / disabled | included includes /
excluded excludes | required mandatory / optional | won / lost | oldest / youngest newest | largest
biggest / smallest | second seconds / minute minutes / hour hours hourly / day days daily / week weeks
weekly / month months monthly / year years yearly annually | north / south / east / west | paid / unpaid
| always / never sometimes
"""
"""Bars divide the sets, and slashes the sides of a set. With no slash, each word is a side."""
_SETS = [
    [frozenset(side.split()) for side in sides.split("/" if "/" in sides else None)]
    for sides in _OPPOSITES.split("|")
]
_REACH = 3
_SHARED = 3


def opposite_word(statement: str, source: str) -> tuple[str, str] | None:
    """The statement's word and the source's, when the words around the two are mostly the same."""
    said, given = words(statement), words(source)
    for sides in _SETS:
        own = [side for side in sides if not side.isdisjoint(said)]
        added = {word for side in own if side.isdisjoint(given) for word in side}
        dropped = {word for side in sides if side not in own for word in side}
        places = [at for at, word in enumerate(given) if word in dropped] if added else []
        for at in (at for at, word in enumerate(said) if word in added):
            for place in places:
                shared = _around(said, at) & _around(given, place)
                # A number marks a place better than a word does, so it counts twice.
                if len(shared) + any(word[0].isdigit() for word in shared) >= _SHARED:
                    return said[at], given[place]
    return None


def _around(said: list[str], at: int) -> set[str]:
    return {*said[max(at - _REACH, 0) : at], *said[at + 1 : at + 1 + _REACH]}
