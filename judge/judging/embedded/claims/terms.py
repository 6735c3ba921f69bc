"""Cuts text into sentences and into the words that carry its meaning."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    """a about above across additionally after again against all along already also although am
    among an and another any are around as at be because been before being below besides between
    both but by can could d did do does doing done during each either else etc even ever finally for
    from further furthermore had has have having he her here hers herself him himself his how
    however i if in including indeed instead into is it its itself just ll m may me meanwhile might
    mine more moreover most much must my myself of off on once one only onto or other others our
    ours out over overall own per quite rather re really s same shall she should since so some still
    such t than that the their theirs them themselves then there therefore these they this those
    though through thus to too under until up upon us ve very via was we well were what whatever
    when where whether which while who whom whose why will with within would yet you your yours
    yourself"""
)
NEGATIONS = word_set("no not never none nor neither nothing nobody without cannot unavailable lacks")

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_SHORT_NOT = re.compile(r"(?:\b(?:ca|wo) ?)?n ?['’] ?t\b")  # noqa: RUF001
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|ings?|ed|ly|es|(?<!s)s|e|y)$")
_STEM_LENGTH = 6

_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Mt|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Rev|vs|v|approx|Fig|e\\.g|i\\.e"
_STOP = re.compile(r"""[.!?]+["”’')*]*(?: ?\[[^\]\n]{1,20}\](?!\())*(?=\s)|[。！？]""")  # noqa: RUF001
_ABBREVIATION = re.compile(rf"(?:\b(?:{_TITLES})|(?<![\w°'/])[A-HJ-Z]|\b[A-Z]\.[A-Z])$")
_SHORT_FORM = re.compile(r"(?:\b(?:No|Inc|Ltd|Co|Corp|Ave|Rd|Blvd|etc|oz|lbs?|ft|[A-Z][a-z]{2,3})|\.[a-z])$")
_USUAL_START = re.compile(r"\s+(?:The|It|This|They|We|You|He|She|There|If|In|A)\s")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def words(text: str) -> list[str]:
    """In lower case and without accents. "isn't" is "is not", and 1,000.0 is 1000."""
    found = _WORD.findall(_SHORT_NOT.sub(" not", without_accents(text).casefold()))
    return [word.replace(",", "").removesuffix(".0") for word in found]


def padded_words(text: str) -> str:
    """With a space around each word, so that `in` finds only whole words."""
    return f" {' '.join(words(text))} "


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH] if word.isalpha() else word


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in FUNCTION_WORDS and word not in NEGATIONS]


def trigrams(said: list[str]) -> set[str]:
    """Runs of three characters, which still match when a word is inflected or misspelt."""
    spaced = f" {' '.join(said)} "
    return {spaced[at : at + 3] for at in range(len(spaced) - 2)}


def with_full_stop(line: str) -> str:
    """Without one, the entailment model would read two list items or table rows as one sentence."""
    return f"{line}." if line[-1:].isalnum() else line


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words(text))


def sentences(line: str, limit: int) -> Iterator[Span]:
    """Where each sentence of a line starts and ends. One over `limit` characters is cut at a pause."""
    start = 0
    for stop in _STOP.finditer(line):
        if _ends_sentence(line, stop):
            yield from _cut(line, start, stop.end(), limit)
            start = stop.end()
    yield from _cut(line, start, len(line), limit)


def _ends_sentence(line: str, stop: re.Match[str]) -> bool:
    before, after = line[max(stop.start() - 8, 0) : stop.start()], line[stop.end() : stop.end() + 10]
    following = after.lstrip()[:1]
    if stop[0] != ".":
        return not (following.islower() and stop[0][-1] not in ".!?")
    if _ABBREVIATION.search(before):
        return bool(_USUAL_START.match(after))
    return not (_SHORT_FORM.search(before) and (following.islower() or following.isdigit()))


def _cut(line: str, start: int, end: int, limit: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > limit:
            pauses = (line.rfind(pause, start + limit // 3, start + limit) for pause in ("; ", ", ", " "))
            stop = next((at + 1 for at in pauses if at >= 0), start + limit)
        piece = line[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


GENERAL_WORDS = frozenset(
    terms(
        """according addition appear area aspect based businesses certain choice common consider customers
    describe despite different example experience express factor feature find following general give help
    highlight important include indicate information involve issue known like located main make many mention
    mixed negative note offer opinion option order overview particular people place popular positive praise
    provide range rating reason receive recent regarding report result review say seem serve several specific
    state suggest take thing type typically use usually variety various way"""
    )
)
"""Words used to summarise or report. A claim is not suspect because its source lacks these."""
