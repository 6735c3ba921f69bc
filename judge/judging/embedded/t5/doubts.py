"""Finds answers that seem to give the reference and do not: filler, echoes, denials and lists of guesses.

The form of an answer only raises a doubt, which the model overrules when it is sure of the answer.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judge.common.overlap import word_recall, words
from judge.judging.embedded.t5.prompts import PIECE, RowText
from judge.judging.embedded.t5.splitting import closest_reference, find, shortened

# The reference is replaced by a name, so that the model reads only what is said about it.
DENIAL = (
    "Premise: {before}Smith{after}\nHypothesis: It is not Smith.\n"
    "Does the premise entail the hypothesis? yes or no"
)
RETRACTION = DENIAL.replace("It is not Smith.", "Smith is wrong.")
WORDS_AROUND_MENTION = 12
# Any real answer, right or wrong, rules out an absurd one. A lead-in or a claim of success does not.
DECOY = (
    "Premise: The answer is: {answer}\nHypothesis: The answer is a giraffe.\n"
    "Does the premise entail the hypothesis? yes or no"
)
DECOY_WORDS = 40
ECHOED_SHARE = 0.7
MAX_GUESS_WORDS = 6
MAX_WORDS_BESIDE_GUESS = 3
MIN_LISTED_SHARE = 0.3

# A comma inside a number, or before a date's year, does not separate items.
_SEPARATOR = re.compile(
    r"""((?<!\d),|,(?! ?\d{3,4}\b)|(?<=\d{3}),(?= )"""
    r"""|[;/|?!\n•]|(?<!\b\w)[)"']?\.\s|\b(?:or|and)\b|\s[-\u2013]\s)""",
    re.IGNORECASE,
)
# What starts like this goes on with the sentence, and is not another item.
_CLAUSE = re.compile(
    r"\W*(?:an?|also|as|at|because|but|by|for|from|ha[dsv]e?|he|her|his|in|is|are|it|its|of|on|she|that|their"
    r"|these|they|this|to|was|were|when|where|which|while|who|whose|with|[a-z]{2,}ed|known)\b(?!-)"
)
# Signs of talk: personal pronouns, words about the reply itself, or the ending of a lead-in or exclamation.
_TALK = re.compile(
    r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur|[Yy]our?|[Ll]et|[Hh]ere|[Tt]h(?:is|at)(?= (?:is|was|has)\b|'s))\b"
    r"|(?:[!:,…]|\.\.\.)\s*$"
)
_NUMBER_OR_NAME = re.compile(r"\d|[^.!?:\s]\s+(?!I\b)[A-Z]")
_HEDGES = frozenset({"could", "may", "maybe", "might", "perhaps", "possibly", "probably"})


@dataclass(frozen=True, slots=True)
class Doubt:
    """A suspected fault. It fails the answer if the model's agreement is from `low` to `strength`."""

    finding: str
    strength: float
    low: float = 0
    prompt: str | None = None
    """Its chance of yes scales the strength: to zero below `notable`, and in full from `certain`."""
    notable: float = 0
    certain: float = 1

    def stands(self, agreement: float, chances: dict[str, float]) -> bool:
        chance = 1 if self.prompt is None else chances[self.prompt]
        return chance >= self.notable and self.low <= agreement <= self.strength * min(
            chance / self.certain, 1
        )


def doubts(row: RowText) -> list[Doubt]:
    answer, question, references = row.answer, row.evidence.input, row.evidence.reference
    if not _has_words(answer) and all(map(_has_words, references)):
        return [Doubt("only repeats the question" if answer != row.evidence.output else "has no words", 1)]

    # An answer that is plainly wrong, and that no shared word could save, is left to its low score.
    low = 0.15 * (1 - (word_recall(row.evidence.output, references) or 0))
    found = (
        [Doubt("restates the question and adds nothing of the reference", 0.65, low)] if _echoes(row) else []
    )
    named = closest_reference([each for each in references if find(each, answer)], answer, question)
    if not (mentions := find(named, answer)):
        opening = " ".join(answer.split()[:DECOY_WORDS])[:PIECE]
        decoy = DECOY.format(answer=opening)
        if _only_talks(answer, references):
            found.append(Doubt("only talks about answering", 0.8, low))
        return [
            *found,
            Doubt("is too vague to rule anything out", 0.8, low, decoy, notable=0.01, certain=0.015),
        ]

    quoted = f'"{shortened(named)}"'
    if words(named) not in (["yes"], ["no"]):
        for start, end in dict.fromkeys([mentions[0], mentions[-1]]):
            found += _denials(answer[:start], answer[end:], f"names {quoted} only to deny it")
    if rivals := _rivals(row, *mentions[0]):
        found.append(Doubt(f"lists {quoted} among {rivals + 1} guesses", min(1 - 0.6 / rivals, 0.85)))
    return found


def _denials(before: str, after: str, finding: str) -> list[Doubt]:
    # In a long answer, a "not" near the reference may well be about something else.
    strength = 0.9 if len(words(f"{before} {after}")) <= WORDS_AROUND_MENTION else 0.6
    before = " ".join(before[-PIECE:].split(" ")[-WORDS_AROUND_MENTION:])
    after = " ".join(after[:PIECE].split(" ")[:WORDS_AROUND_MENTION])
    denied, taken_back = (each.format(before=before, after=after) for each in (DENIAL, RETRACTION))
    found = []
    if words(f"{before} {after}"):
        found.append(Doubt(finding, strength, prompt=denied, notable=0.1, certain=strength / 2))
    if words(after):
        found.append(Doubt(finding, strength, prompt=taken_back, notable=0.5, certain=0.5))
    return found


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _only_talks(answer: str, references: Sequence[str]) -> bool:
    """Conversation with no name, number or shared word. That may well answer a yes/no or a long reference."""
    wanted = list(map(words, references))
    if len(answer) > PIECE or any(len(it) > MAX_GUESS_WORDS or {"yes", "no"} & set(it) for it in wanted):
        return False
    return bool(_TALK.search(answer)) and not (
        _NUMBER_OR_NAME.search(answer) or word_recall(answer, references)
    )


def _echoes(row: RowText) -> bool:
    """Whether the answer says the question again, with no word of a reference but those of the question."""
    asked, said = set(words(row.evidence.input)), set(words(row.answer))
    wanted = set(words(" ".join(row.evidence.reference))) - asked
    restated = bool(wanted) and len(asked & said) > ECHOED_SHARE * len(asked)
    return (restated or row.answer != row.evidence.output) and not wanted & said


def _rivals(row: RowText, start: int, end: int) -> int:
    """How many other short items stand in one list with the reference, if that list is much of the answer."""
    asked = set(words(row.evidence.input))
    known = asked.union(*map(words, row.evidence.reference))
    before, after = _SEPARATOR.split(row.answer[:start])[::-1], _SEPARATOR.split(row.answer[end:])
    lead = words(before[0])
    items: list[tuple[str, list[str]]] = []
    if len(lead) <= MAX_WORDS_BESIDE_GUESS or _HEDGES.intersection(lead):
        items += _items(before, lead, ends_in_lead_in=True)
    if len(words(after[0])) <= MAX_WORDS_BESIDE_GUESS:
        items += _items(after, lead, ends_in_lead_in=False)
    items = [(separator, item) for separator, item in items if not known.issuperset(item)]

    listed = len(words(row.answer[start:end])) + sum(min(len(item), MAX_GUESS_WORDS) for _, item in items)
    is_list = len(items) > 1 or any(separator == "or" for separator, _ in items)
    said = sum(word not in asked for word in words(row.answer))
    return len(items) if is_list and listed >= MIN_LISTED_SHARE * said else 0


def _items(parts: list[str], lead: list[str], *, ends_in_lead_in: bool) -> list[tuple[str, list[str]]]:
    """Walks away from the reference until the list turns into prose. `parts` alternate text and separator."""
    items = []
    prose = 0
    for separator, text in zip(map(str.lower, parts[1::2]), parts[2::2], strict=True):
        if not (item := words(text)):
            continue
        new_sentence = "." in separator
        alike = item[:1] == lead[:1] or bool(_HEDGES.intersection(item[:4]))
        introduced = ends_in_lead_in and text is parts[-1] and not new_sentence
        opening = text.lower() if new_sentence else text
        goes_on = (new_sentence or separator in (",", "and")) and not alike and _CLAUSE.match(opening)
        if introduced or (len(item) <= MAX_GUESS_WORDS + MAX_WORDS_BESIDE_GUESS * alike and not goes_on):
            items.append((separator, item))
        elif new_sentence or (prose := prose + 1) > len(items):
            break
    return items
