"""Decides whether a name is a typo of another. A prohibition with a typo would otherwise always hold."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

MIN_LETTERS = 5
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def is_typo(written: str, meant: str) -> bool:
    """Whether they differ only in case and separators, or in one letter after the first.

    Ids are never typos of each other, and nor are short words or opposites such as `locked` and `unlocked`.
    """
    one, other = (re.sub(r"[-_.]", "", word).casefold() for word in (written, meant))
    if written == meant or not (one.isalpha() and other.isalpha()):
        return False
    if one == other:
        return True
    # In `plan-a` and `plan-b`, the letter is an id.
    parts = [re.split(r"[-_.]", word.casefold()) for word in (written, meant)]
    if all(len(part) <= 2 for part in set(parts[0]) ^ set(parts[1])):
        return False
    return min(len(one), len(other)) >= MIN_LETTERS and one[0] == other[0] and _one_edit(one, other)


def _one_edit(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    at = next((at for at, letter in enumerate(shorter) if letter != longer[at]), len(shorter))
    if len(shorter) != len(longer):
        return shorter[at:] == longer[at + 1 :]
    swapped = shorter[at : at + 2] == longer[at : at + 2][::-1] and shorter[at + 2 :] == longer[at + 2 :]
    return swapped or shorter[at + 1 :] == longer[at + 1 :]


def nearly_in(pattern: str, lines: Iterable[str]) -> str | None:
    """The words of a line that the pattern would match, but for typos or a `*` meant as a wildcard."""
    wanted = words_in(pattern)
    for line in lines if wanted else ():
        if _fits_as_wildcard(pattern, line):
            return line
        words = words_in(line)
        for at in range(len(words) - len(wanted) + 1):
            found = words[at : at + len(wanted)]
            if found != wanted and all(a == b or is_typo(a, b) for a, b in zip(wanted, found, strict=True)):
                return " ".join(found)
    return None


def _fits_as_wildcard(pattern: str, text: str) -> bool:
    """For `refund*` and `refund.*`, since a plain-text pattern has no wildcards."""
    if "*" not in pattern or "**" in pattern:
        return False
    return fnmatchcase(text, f"*{pattern.replace('.*', '*').replace('[', '[[]')}*")


@lru_cache(maxsize=4096)  # the same few names are compared for every row
def nearly_names(written: str, tool: str) -> bool:
    """Whether it is the tool's name with a typo or a wildcard, or joined to arguments or to other names."""
    if written == tool:
        return False
    if "*" in written and fnmatchcase(tool, written.replace(".*", "*")):
        return True
    return any(word == tool or is_typo(word, tool) for word in words_in(written))


def is_same_argument(written: str, given: str) -> bool:
    """Whether they differ only by a typo, or as `order` and `order_id` do."""
    one, other = (re.sub(r"(_id|Id|ID)$", "", name) for name in (written, given))
    return one == other or is_typo(one, other)
