"""Recognises the parts of a reply that state no fact: courtesies, questions, and words about itself.

A clause is set aside only when it is recognised. Anything else is checked as a claim.
"""

import re

from judge.judging.embedded.claims.courtesies import is_courtesy, is_set_phrase, proposes_action
from judge.judging.embedded.claims.small_talk_model import reads_as_claim, states_nothing
from judge.judging.embedded.claims.terms import Span, terms, words

_SOURCE = (
    r"(?:(?:the|these|this|your|our|my|any of the) )?"
    r"(?:(?:given|provided|available|above|retrieved|supplied|structured|three) ){0,3}"
    r"(?:passages?|context|documents?|documentation|docs|articles?|sources?|texts?|information|data|excerpts?"
    r"|records?|knowledge base|materials?|search results)"
    r"(?: \d\d?(?:(?:,| and|, and| &) (?:passage )?\d\d?){0,9})?"
    r"(?: (?:provided|given|above|available|you (?:provided|shared)|I have|I found))?"
)
_NUMBERED = r"(?:(?:passage|document|source)s? \d\d?\b(?: and \d\d?\b)?|the (?:first|second|third) passage)"
_SAYS = "state|say|mention|note|explain|suggest|indicate|describe|recommend|provide"
ATTRIBUTION = re.compile(
    rf"\b(?:(?:based (?:solely )?on|according to|as (?:\w+ed|per|shown) (?:in|by)|as per) {_SOURCE}"
    rf"(?: in (?:{_SOURCE}|\w+ format))?(?=[,.:]|$),?"
    rf"|(?:^{_SOURCE}|{_NUMBERED}|the passages?) (?:also |further )?(?:{_SAYS})s?\b(?: that\b)?"
    rf"|(?:(?:as )?\w+ed )?(?:in|from|according to) {_NUMBERED},?|^{_NUMBERED}:)",
    re.IGNORECASE,
)
"""Words that only say where a statement comes from."""

_DECLINING = re.compile(
    r"(?:(?:however|but|so|therefore|unfortunately|note|that|as|since|i m afraid|i am afraid) )*"
    rf"(?:{_SOURCE} (?:\d )?(?:do|does|did) not "
    r"(?:\w+ly )?(?:say|mention|provide|contain|specify|include|state|give|cover|address|answer|offer"
    r"|discuss)"
    r"|(?:(?:i|we|it) (?:am |m |are |was |is )?)?(?:unable to|not able to|(?:not |im)possible to|cannot"
    r"|(?:can |could )?not) "
    r"(?:\w+ly )?(?:answer|find|say|tell|determine|confirm"
    r"|provide (?:\w+ ){1,2}(?:answer|information|instructions))"
    r"|(?:i|we) (?:do not (?:know|(?:have|see) (?:\w+ ){0,2}(?:information|details))|(?:am|m) not sure)"
    rf"|(?:\w+ ){{1,20}}(?:is|are) not (?:\w+ly )?(?:mentioned|provided|specified|stated|given"
    rf"|covered) in {_SOURCE}"
    r"|(?:it )?does not (?:mention|specify|(?:provide|give) (?:\w+ ){0,2}(?:information|instructions"
    r"|details))"
    r"|there (?:is|are|s) (?:no|not enough) (?:\w+ )?(?:information|mention|details))\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"(?i:hi|hello|hey|dear|thanks|thank you|good (?:morning|afternoon|evening|day)),?"
    r"(?: [A-Z][\w.'-]*){1,3}\s*(?:[,!.:\u2013\u2014]|$)"
)
_NAME = re.compile(r"[A-Z][a-z]+[.!]?")
_SIGN_OFF = re.compile(
    r"(?:\w+ )?(?:regards|wishes)|sincerely|yours \w+|(?:all the )?best|cheers|warmly|(?:many )?thanks"
)
_PAUSE = re.compile(
    r"(?<!\d)[,;:]\s|[,;:]\s(?!\d)|\s[-\u2013]{1,3}\s|\u2014|\s(?=(?:but|because|and|since|while|now that) )"
)
_QUESTION = re.compile(
    r"(?:(?:and|or|so|but) )?(?:who|what|when|where|which|why|how|is|are|am|was|were|do|does|did|can|could"
    r"|would"
    r"|will|shall|should|may|have|has|any|anything|want|need)\b"
)
_TELLING = re.compile(
    r"(?:did|do) you know,?(?: that)? (?!(?:any|about|how|wh\w+|if|of|much)\b)", re.IGNORECASE
)
_OFFER = re.compile(r"[$€£¥]\d|\d ?%|\byour free\b", re.IGNORECASE)
"""A question with a price or a gift in it tells the reader of one."""


def stated_part(sentence: str, *, learned: bool = False) -> Span | None:
    """The sentence less the small talk at either end, or None when nothing else is there.

    With `learned`, a listed courtesy is kept if it proposes an action, or if a model reads it as a claim.
    """
    address = _ADDRESS.match(sentence)
    start = address.end() if address else 0
    if telling := _TELLING.search(sentence, start):
        return telling.end(), len(sentence)
    pauses = list(_PAUSE.finditer(sentence, start))
    starts = [start, *(pause.end() for pause in pauses)]
    ends = [*(pause.start() for pause in pauses), len(sentence)]
    asks = sentence.rstrip("\"'*) ").endswith("?") and not _OFFER.search(sentence)
    stated: list[Span] = []
    for first, last in zip(starts, ends, strict=True):
        clause = ATTRIBUTION.sub("", sentence[first:last])
        text = " ".join(words(clause))
        if asks and (not pauses or _QUESTION.match(text)):
            break
        if not stated and _NAME.fullmatch(clause) and _greets(sentence[:first]):
            continue
        if not text or _DECLINING.match(text) or is_set_phrase(text):
            continue
        is_listed = is_courtesy(text, follows_claim=bool(stated))
        if not is_listed or (learned and (proposes_action(text) or reads_as_claim(clause))):
            stated.append((first, last))
    is_whole = len(stated) == len(starts)
    if not is_whole and not any(terms(sentence[first:last]) for first, last in stated):
        return None
    first, last = stated[0][0], stated[-1][1]
    return last - len(sentence[first:last].lstrip()), last


def is_small_talk(sentence: str) -> bool:
    """Whether the model finds it small talk. A friendly opening must not carry a claim along with it."""
    return states_nothing(sentence) and not any(map(reads_as_claim, _PAUSE.split(sentence)))


def declines(text: str) -> bool:
    """Whether the text says that the writer, or the source, has no answer."""
    return any(_DECLINING.match(" ".join(words(clause))) for clause in re.split(r"[.,;:!\n]| but ", text))


def signs_off(line: str) -> bool:
    """Whether the line closes a letter, so that a name follows."""
    return bool(_SIGN_OFF.fullmatch(" ".join(words(line))))


def _greets(opening: str) -> bool:
    """Whether a name after these words is the reader's, and not an answer as in "Sure, Paris"."""
    said = re.search(r"thank|question|hear|sorry|welcome|morning|help|luck", opening, re.IGNORECASE)
    return bool(said) and opening.endswith(", ")
