"""Asks a chat model for the answer's claims, in the same call as its grades."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError

from judge.common.text import one_line
from judge.core.rubric import Rubric
from judge.core.verdict import Claim, Grade, Verdict
from judge.evidence.evidence import Evidence
from judge.judging.method import Ask, Method
from judge.judging.prompt import strict_object
from judge.judging.weights import weigh
from judge.models.base import Reply, Request
from judge.models.replies import parse

FORM = """

Before "criteria", in the same object, list the factual claims of the answer:
"claims": [{"quote": "<the claim, copied from the answer word for word>", "passage": <the number of the \
passage that bears on it most, or 0 if none does>, "supported": "yes" or "no"}, ...]
Greetings, offers of more help, questions and citation marks are not claims."""
_CLAIM = strict_object(
    quote={"type": "string"}, passage={"type": "integer"}, supported={"type": "string", "enum": ["yes", "no"]}
)
# The reply repeats the answer, so one that is longer than this would not fit the usual output limit.
_LONG_ANSWER_CHARS = 2500
_QUOTE_MARKS = "'\"\u2018\u2019\u201c\u201d"
SAVED_WITHOUT = (
    "Some replies were saved before this judge listed claims. They are used as they are, so that nothing is "
    "paid for twice; --no-cache asks again."
)


class _Quoted(BaseModel, defer_build=True, str_strip_whitespace=True):
    quote: str
    passage: int | None = None
    supported: bool


class _Listed(BaseModel, defer_build=True):
    claims: Any = None


def claims_criterion(rubric: Rubric) -> str | None:
    """The name of the criterion that asks whether the context supports the answer."""
    return next((it.name for it in rubric.criteria if it.local_check == "context_words"), None)


class WithClaims:
    """The same method, with claims. An unsupported claim fails the criterion, whatever grade came with it."""

    def __init__(self, method: Method, rubric: Rubric, criterion: str) -> None:
        self.plain, self._rubric, self._criterion = method, rubric, criterion
        self.needs = method.needs
        schema = method.request(Evidence("", "", [], [])).schema or {}
        claims = {"type": "array", "items": _CLAIM}
        self._schema = {"title": "Verdict", **strict_object(claims=claims, **schema["properties"])}

    @property
    def wording(self) -> object:
        return [self.plain.wording, FORM, _CLAIM]

    def rubric_as_read(self) -> Rubric:
        return self._rubric

    def notes(self, *, calibrated: bool) -> list[str]:
        return self.plain.notes(calibrated=calibrated)

    def request(self, evidence: Evidence) -> Request:
        return self._extended(self.plain.request(_numbered(evidence)), evidence)

    def _extended(self, request: Request, evidence: Evidence) -> Request:
        system, *rest = request.messages
        messages = [{**system, "content": system["content"] + FORM}, *rest]
        is_long = len(evidence.output) > _LONG_ANSWER_CHARS
        return replace(request, messages=messages, schema=self._schema, needs_higher_limit=is_long)

    async def judge(self, evidence: Evidence, ask: Ask) -> Verdict:
        def asking(request: Request, read: Any) -> Any:
            return ask(self._extended(request, evidence), lambda it: self._added(read(it), it, evidence))

        return await self.plain.judge(_numbered(evidence), asking)

    def _added(self, verdict: Verdict, reply: Reply, evidence: Evidence) -> Verdict:
        claims = _claims_in(parse(_Listed, reply.text).claims, evidence)
        weakest = min(claims, key=lambda claim: claim.score, default=None)
        if weakest is None or weakest.score:
            return verdict.model_copy(update={"claims": claims})
        reason = f'{verdict.reason} Not supported: "{one_line(weakest.text, 200)}"'
        if weakest.passage is not None:
            reason += f' The closest passage: "{one_line(evidence.context[weakest.passage], 200)}"'
        grades = verdict.criteria
        if (grades[self._criterion].score or 0) >= 0.5:
            grades = {**grades, self._criterion: Grade(score=0, reason="One of its claims is not supported.")}
        kept = verdict.model_dump(include={"method", "mass", "notes"})
        return weigh(self._rubric, grades, reason=reason.strip(), claims=claims, **kept)


def _numbered(evidence: Evidence) -> Evidence:
    return replace(evidence, context=[f"Passage {n}: {text}" for n, text in enumerate(evidence.context, 1)])


def _claims_in(listed: Any, evidence: Evidence) -> list[Claim]:
    """A claim that is malformed, or that the answer does not hold, is dropped."""
    claims: list[Claim] = []
    for item in listed if isinstance(listed, list) else ():
        try:
            quoted = _Quoted.model_validate(item)
        except ValidationError:
            continue
        pattern = _loosely(quoted.quote)
        after = claims[-1].end if claims else 0
        found = quoted.quote and (pattern.search(evidence.output, after) or pattern.search(evidence.output))
        if found:
            passage = (quoted.passage or 0) - 1
            claims.append(
                Claim(
                    text=found[0],
                    start=found.start(),
                    end=found.end(),
                    score=quoted.supported,
                    passage=passage if 0 <= passage < len(evidence.context) else None,
                )
            )
    return sorted(claims, key=lambda claim: claim.start)


def _loosely(quote: str) -> re.Pattern[str]:
    """Models change spaces, letter case and quote marks as they copy, and drop Markdown's emphasis."""

    def word(text: str) -> str:
        return "[*_`]*+".join(f"[{_QUOTE_MARKS}]" if it in _QUOTE_MARKS else re.escape(it) for it in text)

    words = (re.sub("[*_`]", "", it) or it for it in quote.split())
    return re.compile(r"[\s*_`]++".join(map(word, words)), re.IGNORECASE)
