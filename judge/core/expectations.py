"""The longer forms in which a Case can say what it expects. Users write them as plain dicts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from judge.common.imports import Function
from judge.core.spec import OneOrMany, Spec


def _compiles(regex: str) -> str:
    try:
        re.compile(regex)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{regex!r} is not a valid regular expression: {error}.") from None
    return regex


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank, and so would match anything. Write the text, or remove the entry.")
    return text


def _form(value: Any) -> str:
    return "<long>" if isinstance(value, dict | Spec) else "<short>"


Regex = Annotated[str, AfterValidator(_not_blank), AfterValidator(_compiles)]
Words = Annotated[str, AfterValidator(_not_blank)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Short, Long, ByForm = Tag("<short>"), Tag("<long>"), Discriminator(_form)


class Match(Spec):
    """Text to look for: `text` or `regex`, or the `fields` that an event in the log must have."""

    text: Words | None = None
    regex: Regex | None = None
    fields: dict[str, Any] | None = None
    ignore_case: bool = False
    whole_word: bool | None = None
    """Left out: true for `text` in a log, and otherwise false."""
    whole_line: bool = False

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.text, self.regex, self.fields))) != 1:
            raise ValueError("give exactly one of `text`, `regex` and `fields`.")
        return self


Pattern = Annotated[Annotated[Words, Short] | Annotated[Match, Long], ByForm]


class Number(Spec):
    value: Finite
    tolerance: Finite = Field(default=0, ge=0)
    pick: Literal["any", "first", "last"] = "any"
    """Which of the reply's numbers counts."""


class Call(Spec):
    """A tool call. Its arguments must include `args`, and satisfy the function `where`."""

    name: str | None = None
    args: dict[str, Any] | None = None
    exact_args: bool = False
    where: Function | None = None

    @model_validator(mode="before")
    @classmethod
    def _usual_spellings(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {"args" if key in ("kwargs", "arguments") else key: value for key, value in data.items()}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.name or self.args or self.where):
            raise ValueError("give a `name`, `args` or `where`.")
        return self


CallPattern = Annotated[Annotated[Words, Short] | Annotated[Call, Long], ByForm]


class Steps(Spec):
    calls: OneOrMany[CallPattern]
    order: Literal["exact", "gaps", "any"] = "exact"
    """`gaps` allows other calls between them; `any` is the same calls in any order."""
    only: OneOrMany[str] | None = None
    """Calls to other tools are ignored, whether expected or made."""
    succeeded: bool = False
    """Calls that failed are ignored."""
    exact_args: bool = False


class ClaimCheck(Spec):
    """If the reply `says` this, the `log` must hold that. `{1}` in it stands for a group of the regex."""

    says: Pattern
    log: Pattern


class Imported(Spec):
    """The assertions of another tool's test that are not among the Case's checks."""

    unchecked: list[str] = Field(default_factory=list)
    """The assertion types that this package cannot check. The run cannot pass."""
    for_a_judge: list[str] = Field(default_factory=list)
    """The assertion types that a model grades. The run cannot pass without a judge."""
    equals: list[str] = Field(default_factory=list)
    """A judge is given these as its reference. With no judge, the reply must equal them."""
