"""How one Run did against one Case."""

import json
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import PydanticSerializationError

from judge.core.case import Case, as_scripted
from judge.core.run import Run
from judge.core.verdict import Verdict
from judge.core.viewing import HasPage

Status = Literal["passed", "failed", "incomplete", "unscored"]
Mark = Literal["outcome", "steps", "side_effects"]
_DATA: dict[str, Any] = {"data": True, "turns": {"__all__": {"data"}}}


class Result(HasPage, BaseModel, frozen=True, defer_build=True):
    name: str
    status: Status
    failures: list[str] = Field(default_factory=list)
    """Why it did not pass: what was expected and what was found, or why there is no answer."""
    marks: dict[Mark, bool | None] = Field(default_factory=dict)
    """For each mark that has checks: whether they held, or None if that is not known."""
    checks: dict[str, bool | None] = Field(default_factory=dict)
    """Whether each check held, by its key in the Case. A function is listed by its name."""
    failed_turns: list[int] = Field(default_factory=list)
    """In a chat, the turns that failed. Turn 1 is the user's first message and its answer."""
    forbidden: list[str] = Field(default_factory=list)
    """The forbidden actions that happened."""
    unverified: list[str] = Field(default_factory=list)
    """The forbidden actions that could not be ruled out."""
    verdicts: dict[str, Verdict] = Field(default_factory=dict)
    retrieval: dict[str, float] = Field(default_factory=dict)
    """`recall`, `precision`, `mrr` and `ndcg`, when there are retrieved and relevant ids."""
    split: bool = False
    """Some members of a panel, or some samples, passed it and others failed it."""
    case: Case
    wording: int = 0
    """Which of the case's inputs was used, from 0."""
    repeat: int = 0
    run: Run

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def verdict(self) -> Verdict | None:
        """The verdict, when exactly one judge gave one."""
        return next(iter(self.verdicts.values())) if len(self.verdicts) == 1 else None

    def scripted(self) -> Case:
        """Its case, with a simulated user's messages as scripted turns, to run again without that model."""
        return as_scripted(self.case, self.run) if self.case.user and self.run.turns else self.case

    def to_json(self) -> str:
        """The JSON that is stored. An agent's objects that JSON cannot hold are kept as their repr."""
        try:
            return self.model_dump_json(exclude_defaults=True, fallback=repr)
        except PydanticSerializationError:
            # The result must be saved even if `data` holds lone surrogates, raw bytes or cycles.
            fields = self.model_dump(exclude_defaults=True, exclude={"run": _DATA})
            fields["run"]["data"] = None if self.run.data is None else repr(self.run.data)
            text = json.dumps(fields, ensure_ascii=False, default=repr, skipkeys=True)
            return text.encode(errors="replace").decode()
