"""Turns a criterion and a row into the short yes/no prompts that the embedded model can answer."""

from dataclasses import dataclass
from functools import cached_property

from judge.common.overlap import substring_hit, words
from judge.core.rubric import PLACEHOLDER, Criterion, Rubric
from judge.evidence.evidence import Evidence
from judge.judging.embedded.t5.splitting import ContextWindows, claims, closest_reference, find, windows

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
class AnswerPiece:
    """A part of the answer, what it is compared with, and the prompts: by window, by level, by wording."""

    text: str
    reference: str
    windows: list[str]
    prompts: list[list[list[str]]]


class RowText:
    """One row's evidence, cut up once for all the criteria."""

    def __init__(self, evidence: Evidence, rubric: Rubric) -> None:
        self.evidence = evidence
        self.context = list(evidence.context)
        for trace in ("steps", "log"):
            if trace in (*rubric.needs, *rubric.shows) and getattr(evidence, trace) is not None:
                self.context += getattr(evidence, trace) or [f"({trace}: none)"]

    @cached_property
    def passages(self) -> ContextWindows:
        return ContextWindows(windows("\n".join(self.context), WINDOW))

    @cached_property
    def answer(self) -> str:
        """The output less any word-for-word repeat of the question, which the model takes as support."""
        question, answer = self.evidence.input, self.evidence.output
        is_the_answer = any(substring_hit(reference, [question]) for reference in self.evidence.reference)
        if len(words(question)) >= 3 and not is_the_answer:
            for start, end in reversed(find(question, answer)):
                answer = answer[:start] + answer[end:].lstrip("?.")
        return answer

    def pieces(self, criterion: Criterion, preamble: list[str]) -> list[AnswerPiece]:
        templates = own_prompts(criterion) or [FIELDS]
        shown = set(PLACEHOLDER.findall("".join(templates)))
        question, references = self.evidence.input, self.evidence.reference if "reference" in shown else []
        answer = self.answer if compares(criterion, "reference") else self.evidence.output
        cut = claims if checks_claims(criterion) else windows
        pieces = []
        for text in cut(answer, PIECE) or [EMPTY]:
            reference = closest_reference(references, text, question)
            contexts = self.passages.closest(text, WINDOWS_PER_PIECE) if "context" in shown else []
            prompts = []
            for context in contexts or [""]:
                fields = {"input": question, "output": text, "reference": reference, "context": context}
                bodies = ["\n".join([*preamble, _fill(template, fields)]) for template in templates]
                prompts.append([[body + ending for body in bodies] for ending in _endings(criterion)])
            pieces.append(AnswerPiece(text, reference, contexts, prompts))
        return pieces


def own_prompts(criterion: Criterion) -> list[str]:
    given = criterion.local_prompt
    return [given] if isinstance(given, str) else given or []


def compares(criterion: Criterion, field: str) -> bool:
    """Whether the criterion compares the answer with `field`: the reference or the context."""
    by_check = {"commitment": "reference", "context_words": "context"}.get(criterion.local_check or "")
    return field == by_check or f"{{{field}}}" in "".join(own_prompts(criterion))


def checks_claims(criterion: Criterion) -> bool:
    """Whether each sentence of the answer is checked against the context on its own."""
    return compares(criterion, "context") and not compares(criterion, "reference")


def _endings(criterion: Criterion) -> list[str]:
    question = "" if criterion.local_prompt else criterion.question.strip()
    if criterion.levels:
        return ["\n" + LEVEL.format(question=question, level=level).strip() for level in criterion.levels]
    return ["\n" + QUESTION.format(question=question) if question else ""]


def _fill(template: str, fields: dict[str, str]) -> str:
    """One pass, so that a row's own braces stay text. A line about nothing but absent fields is left out."""
    lines = []
    for line in template.strip().splitlines():
        names = PLACEHOLDER.findall(line)
        if not names or any(fields[name] for name in names):
            lines.append(PLACEHOLDER.sub(lambda match: fields[match[1]], line))
    return "\n".join(lines)
