"""Splits an answer, in prose or Markdown, into the statements that can be checked."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from judge.judging.embedded.claims.markup import Block, blocks, plain
from judge.judging.embedded.claims.small_talk import ATTRIBUTION, is_small_talk, signs_off, stated_part
from judge.judging.embedded.claims.terms import sentences, terms, words

LONGEST = 450
"""Characters. A longer sentence is cut, so that it fits the model beside its evidence."""
_LONGEST_LABEL = 4
_SHORTEST_SENTENCE = 4

_LISTING = terms("follow steps")
_SOURCES = re.compile(r"\W{0,5}(?:sources?|references?|citations?)\W{0,5}(?::|$)", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\^?\d+\]:? \S+$")
_NUMBERED = re.compile(r"^\d{1,2}[.)] |^(?:[A-Z][A-Za-z]* ){1,2}\d{1,2}(?=:|$| - )")
"""As in "2. Billing", "Step 2" or "Aero 13"."""
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|will|can|must)\b")


@dataclass(frozen=True, slots=True)
class Statement:
    """`start` and `end` are characters of the answer. `text` is what they say, without markup."""

    start: int
    end: int
    text: str
    topic: str = ""
    """What a fragment needs to be understood: the lead-in of its list, or the question it answers."""
    heading: str = ""
    """The heading or lead-in that it stands under."""

    @property
    def sentence(self) -> str:
        return f"{self.topic} {self.text}".strip()


def statements(answer: str, question: str = "", *, learned: bool = False) -> list[Statement]:
    """In order. Greetings, offers, questions, headings and citation marks are left out.

    With `learned`, a model helps to tell small talk from claims, and it blocks while that runs.
    """
    # Such a reply may be a name or a title, however chatty its words are.
    is_bare_reply = len(words(answer)) < _SHORTEST_SENTENCE and bool(question.strip())
    found = list(_read(answer, {*terms(question), *_LISTING}, learned and not is_bare_reply))
    if is_bare_reply:
        if not found and words(answer) in (["yes"], ["no"]):
            found = [Statement(0, len(answer), plain(answer))]
        return [Statement(each.start, each.end, each.text, question.strip()[-LONGEST:]) for each in found]
    return found


def _read(answer: str, asked: set[str], learned: bool) -> Iterator[Statement]:
    parts = list(blocks(answer))
    heading, lead_in = "", ""
    closing = False
    for index, block in enumerate(parts):
        is_last = index + 1 == len(parts)
        if block.kind == "row":
            yield from _table_row(block)
            continue
        if index and _only_names(block, closing):
            closing = True
            continue
        closing = signs_off(block.text)
        if block.kind != "item":
            lead_in = ""
            # Running text after a list is seldom about the list's heading.
            heading = "" if index and parts[index - 1].kind == "item" else heading
        for first, last in sentences(block.text, LONGEST):
            sentence, start = block.text[first:last], block.start + first
            ends_block = last == len(block.text) and not is_last
            leads_in = ends_block and (block.kind == "heading" or plain(sentence).endswith(":"))
            part = stated_part(sentence, learned=learned and not leads_in)
            text = _said(sentence[part[0] : part[1]]) if part else ""
            # An item of a list is there to tell something, so the model may not set it aside.
            if learned and text and block.kind != "item" and is_small_talk(sentence.strip("*_")):
                text = ""
            # One letter or digit before more text is the mark of a list.
            states = len("".join(words(text))) > (0 if is_last else 1)
            if part and states and not (leads_in and _is_label(text, asked)):
                is_fragment = block.kind == "item" and len(words(text)) < _SHORTEST_SENTENCE
                above = "" if leads_in else lead_in or heading
                yield Statement(start + part[0], start + part[1], text, above if is_fragment else "", above)
            if leads_in:
                lead_in = f"{text.rstrip(':')}:" if text else ""
                heading = lead_in if block.kind == "heading" else heading


def _said(text: str) -> str:
    return " ".join(ATTRIBUTION.sub("", plain(text)).replace("()", "").split()).lstrip(",: ")


def _is_label(text: str, asked: Collection[str] = ()) -> bool:
    """Whether a heading or a lead-in names a topic, and little else."""
    told = [term for term in terms(_NUMBERED.sub("", text)) if term not in asked]
    return len(told) <= _LONGEST_LABEL and not any(term[0].isdigit() for term in told)


def _only_names(block: Block, closing: bool) -> bool:
    """Whether the line is a signature, or names sources."""
    line = block.text
    if _VERB.search(line):
        return False
    if _SOURCES.match(line) or _FOOTNOTE.match(line):
        return len(terms(line)) <= 3 * _LONGEST_LABEL
    if closing and re.match(r"\[[^\]]+\]|https?://\S+$", line):
        return True
    is_signed = closing or line.startswith(("\u2014", "\u2013"))
    return is_signed and _is_label(line) and not line.endswith((".", "!"))


def _table_row(row: Block) -> Iterator[Statement]:
    text = row.named_cells
    for first, last in [(0, len(text))] if len(text) <= LONGEST else sentences(text, LONGEST):
        if words(text[first:last]):
            yield Statement(row.start, row.start + len(row.text), text[first:last])
