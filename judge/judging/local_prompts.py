"""Turns a criterion and a row into the short yes/no prompts that the embedded model can answer."""

from dataclasses import dataclass
from functools import cached_property

from judge.core.evidence import Evidence
from judge.core.rubric import PLACEHOLDER, Criterion
from judge.judging.local_text import Passages, claims, closest_reference, windows

# In characters, at about four to a token: a window, a piece and a question come to under 512 tokens.
PIECE = 600
WINDOW = 1000
WINDOWS_PER_PIECE = 3

FIELDS = "Context: {context}\nTask: {input}\nReference answer: {reference}\nAnswer: {output}"
QUESTION = "{question} yes or no"
LEVEL = '{question} Is it "{level}"? yes or no'
PLAIN = "Rubric: {text}\nDoes the answer deserve full marks by this rubric?"
EMPTY = "(no answer)"

WORDING = [FIELDS, QUESTION, LEVEL, PLAIN, EMPTY, PIECE, WINDOW, WINDOWS_PER_PIECE]


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of the answer and what is asked of it: for each window of context, a prompt for each level."""

    text: str
    reference: str
    windows: list[str]
    prompts: list[list[str]]


class Row:
    """One row's evidence, cut up once for all the criteria."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.context = [*evidence.context, *(evidence.steps or ()), *(evidence.log or ())]

    @cached_property
    def passages(self) -> Passages:
        return Passages(windows("\n".join(self.context), WINDOW))

    def pieces(self, criterion: Criterion, preamble: list[str]) -> list[Piece]:
        template = criterion.local_prompt or FIELDS
        cut = claims if checks_claims(criterion) else windows
        pieces = []
        for text in cut(self.evidence.output, PIECE) or [EMPTY]:
            reference = closest_reference(self.evidence.reference, text) if "{reference}" in template else ""
            contexts = self.passages.closest(text, WINDOWS_PER_PIECE) if "{context}" in template else []
            fields = {"input": self.evidence.input, "output": text, "reference": reference}
            bodies = [_fill(template, fields | {"context": context}) for context in contexts or [""]]
            prompts = [["\n".join([*preamble, body, *end]) for end in _endings(criterion)] for body in bodies]
            pieces.append(Piece(text, reference, contexts, prompts))
        return pieces


def checks_claims(criterion: Criterion) -> bool:
    """Whether each sentence of the answer is put to the context on its own."""
    return "{context}" in (criterion.local_prompt or "")


def _endings(criterion: Criterion) -> list[list[str]]:
    question = "" if criterion.local_prompt else criterion.question
    if criterion.levels:
        return [[LEVEL.format(question=question, level=level).strip()] for level in criterion.levels]
    return [[QUESTION.format(question=question)] if question else []]


def _fill(template: str, fields: dict[str, str]) -> str:
    """One pass, so that a row's own braces stay text. A line about nothing but absent fields is left out."""
    lines = []
    for line in template.strip().splitlines():
        names = PLACEHOLDER.findall(line)
        if not names or any(fields[name] for name in names):
            lines.append(PLACEHOLDER.sub(lambda match: fields[match[1]], line))
    return "\n".join(lines)
