"""How a pattern matches text, and how expected values match recorded ones."""

import json
import re
from functools import lru_cache
from typing import Any

from judge.checks.regex_timeout import TooSlow, timed_scan
from judge.checks.scan import Groups, How, scan
from judge.core.expectations import Match


def matches(
    pattern: str | Match, texts: list[str], how: How = "first", *, in_log: bool = False
) -> list[list[Groups]]:
    """The matches in each text. Raises TooSlow when a user's regex passes its time limit."""
    regex = _regex_of(pattern, in_log)
    if not is_regex(pattern):
        return scan(regex, texts, how)
    try:
        return timed_scan(regex, texts, how)
    except TooSlow as error:
        raise TooSlow(f"the search for {described(pattern)} {error}") from None


def is_regex(pattern: object) -> bool:
    return isinstance(pattern, Match) and pattern.regex is not None


def _regex_of(pattern: str | Match, in_log: bool) -> re.Pattern[str]:
    if isinstance(pattern, str):
        return _compiled(pattern, None, False, in_log, False, in_log)
    whole_word = in_log and pattern.regex is None if pattern.whole_word is None else pattern.whole_word
    return _compiled(pattern.text, pattern.regex, pattern.ignore_case, whole_word, pattern.whole_line, in_log)


@lru_cache(maxsize=4096)
def _compiled(
    text: str | None, regex: str | None, ignore_case: bool, whole_word: bool, whole_line: bool, in_log: bool
) -> re.Pattern[str]:
    flags = re.IGNORECASE if ignore_case else re.NOFLAG
    if text is not None:
        # Logs align their columns with spaces.
        source = r"\s+".join(map(re.escape, text.split())) if in_log else re.escape(text)
        if whole_word:
            starts, ends = (re.match(r"\w", edge) for edge in (text.strip()[0], text.strip()[-1]))
            source = (r"(?<!\w)" if starts else "") + source + (r"(?!\w)" if ends else "")
    else:
        assert regex is not None
        flags |= re.compile(regex).flags
        source = re.sub(r"^(\(\?[aiLmsux]+\))+", "", regex)  # inline flags are not allowed inside a group
        source = rf"(?<!\w)(?:{source})(?!\w)" if whole_word else source
    return re.compile(rf"(?m:^)[ \t]*(?:{source})[ \t\r]*(?m:$)" if whole_line else source, flags)


def described(pattern: str | Match) -> str:
    if isinstance(pattern, str):
        return repr(pattern)
    if pattern.fields:
        return f"an event with {json.dumps(pattern.fields, ensure_ascii=False, default=str)}"
    forms = [
        ("any case", pattern.ignore_case),
        ("whole word", pattern.whole_word),
        ("whole line", pattern.whole_line),
    ]
    notes = ", ".join(name for name, asked in forms if asked)
    return (f"/{pattern.regex}/" if pattern.regex else repr(pattern.text)) + (f" ({notes})" if notes else "")


def fits(expected: Any, found: Any, *, exact: bool = False) -> bool:
    """Whether `found` is or includes `expected`. 1045 is "1045", since YAML and models mix the two."""
    if isinstance(expected, dict):
        if not isinstance(found, dict) or (exact and len(found) != len(expected)):
            return False
        return all(key in found and fits(value, found[key], exact=exact) for key, value in expected.items())
    if isinstance(expected, list | tuple):
        if not isinstance(found, list | tuple) or len(found) != len(expected):
            return False
        return all(fits(one, other, exact=exact) for one, other in zip(expected, found, strict=True))
    if isinstance(expected, str) != isinstance(found, str):
        text, value = (expected, found) if isinstance(expected, str) else (found, expected)
        return _text_equals(text, value)
    return isinstance(expected, bool) == isinstance(found, bool) and bool(expected == found)


def _text_equals(text: str, value: Any) -> bool:
    if isinstance(value, bool):
        return text.lower() in (("true", "yes") if value else ("false", "no"))
    try:
        return bool(type(value)(text) == value) if isinstance(value, int | float) else text == str(value)
    except ValueError:
        return re.fullmatch(rf"{re.escape(str(value))}\.0*", text) is not None
