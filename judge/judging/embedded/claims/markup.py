"""Reads the Markdown and citation marks that answers and sources have in common."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from judge.judging.embedded.claims.terms import words

_LINE = re.compile(r"[^\r\n]+")
_WRAPPED = 45
"""A line this long that stops in mid-sentence goes on in the next, as in text from a PDF or an email."""
_MARK = re.compile(
    r"\s*(?:>\s*)*(?:(?P<heading>#{1,6}\s+)|(?P<item>(?:[-*+]\s|•|\d{1,2}[.)]\s|Step \d+[:.]\s)\s*))?"
)
_FENCE = re.compile(r"(?:```|~~~)[\w+-]*")
_BOLD = re.compile(r"\*\*[^*]+\*\*:?")
_LINK = re.compile(r"!?\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)")
_CITED = r"(?:see |from )?(?:passage|source|doc(?:ument)?|ref(?:erence)?|context|chunk|cite)s?(?![a-z])"
_CITATION = re.compile(
    r" ?(?:\[\^?\d{1,3}(?: ?[,\u2013-] ?\d{1,3}){0,20}\](?:\([^)\s]{1,500}\))?|【[^】\n]{1,60}】"
    rf"|[(\[] ?{_CITED}[ _:#-]{{0,3}}(?:\d|(?<=: ))[^)\]\n]{{0,60}}[)\]]"
    r"|\[[\w/-]{1,60}\.(?:md|pdf|txt|html|docx)(?:#[\w=-]{1,20})?\]|<sup>[^<]{1,20}</sup>"
    r"|(?<=[.,])[¹²³⁴-⁹]+)",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"\*{2,3}|__|`+|(?<!\w)[*_](?=\w)|(?<=[\w.!?])[*_](?!\w)|</?(?:b|i|em|strong|code)>")
_BREAK = re.compile(r"</?(?:br|p|li|ul|ol|div|h[1-6]) ?/?>|[\U0001f300-\U0001faff]\ufe0f?")


@dataclass(frozen=True, slots=True)
class Block:
    """A line without its bullet or heading mark. `start` is where `text` begins in the whole."""

    start: int
    text: str
    kind: Literal["text", "item", "heading", "row"]
    columns: tuple[str, ...] = ()
    """For a table row, the header of its table."""

    @property
    def named_cells(self) -> str:
        cells = _cells(self.text)
        named = zip([*self.columns, *[""] * len(cells)], cells, strict=False)
        return "; ".join(f"{column}: {cell}" if column else cell for column, cell in named if cell)


def plain(text: str) -> str:
    """Without Markdown, emoji and citation marks."""
    text = _LINK.sub(r"\1", _CITATION.sub("", _BREAK.sub(" ", text)))
    return " ".join(_EMPHASIS.sub("", text).split())


def blocks(text: str) -> Iterator[Block]:
    lines = [(start, line) for start, line in _lines(text) if not _FENCE.fullmatch(line.strip())]
    columns: tuple[str, ...] = ()
    for index, (start, line) in enumerate(lines):
        following = lines[index + 1][1] if index + 1 < len(lines) else ""
        if _is_rule(line):
            continue
        if "|" in line and "|" in following and _is_rule(following):
            columns = _cells(line)
            continue
        mark = _MARK.match(line)
        assert mark
        body = line[mark.end() :].rstrip()
        if columns and "|" in body:
            yield Block(start + mark.end(), body, "row", columns)
            continue
        columns = ()
        if mark["heading"] or _BOLD.fullmatch(body):
            yield Block(start + mark.end(), body, "heading")
        elif words(body):
            yield Block(start + mark.end(), body, "item" if mark["item"] else "text")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    spans: list[tuple[int, int]] = []
    is_open = False
    for line in _LINE.finditer(text):
        body = line[0].strip()
        if is_open and body[:1].isalnum() and line.start() - spans[-1][1] <= len("\r\n") and _goes_on(body):
            spans[-1] = spans[-1][0], line.end()
        elif body:
            spans.append(line.span())
        is_open = len(body) >= _WRAPPED and (body[-1].isalnum() or body[-1] == ",") and body[0] != "#"
    return ((start, text[start:end]) for start, end in spans)


def _goes_on(line: str) -> bool:
    return bool(re.match(r"(?:[a-z]+|\d+)[ ,]|[a-z]+\.", line)) and "|" not in line


def _is_rule(line: str) -> bool:
    return "-" in line and not line.strip("-|: \t")


def _cells(row: str) -> tuple[str, ...]:
    return tuple(plain(cell) for cell in row.strip().strip("|").split("|"))
