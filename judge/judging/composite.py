"""What panels and cascades share: they are judges that are made of judges."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.common.unique_names import made_unique
from judge.core.rubric import Rubric
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share
from judge.judging.function import as_judge
from judge.score_map.calibration import Calibration

MAX_MEMBERS = 100
Members = Sequence[BaseJudge | Callable[..., Any]]


class Composite(BaseJudge):
    members: Sequence[BaseJudge]

    def __init__(
        self, members: Members, name: str | None, min_score: float | None, calibration: CalibrationChoice
    ) -> None:
        self._kind = type(self).__name__.lower()
        if not isinstance(members, list | tuple) or not 2 <= len(members) <= MAX_MEMBERS:
            raise InputError(f"A {self._kind} takes a list of 2 to {MAX_MEMBERS} judges.")
        self._name = name
        self.min_score = checked_share("min_score", min_score)
        self._set_members([as_judge(member) for member in members])
        self._use_calibration(calibration)

    def _set_members(self, members: Sequence[BaseJudge]) -> None:
        """Sets all that follows from the members."""
        self._forget_fingerprint()
        self.members, self.calibration = members, None
        self.labels = _labels(members)
        rubrics = [member.rubric for member in members if member.rubric]
        self.rubric = rubrics[0] if rubrics and all(it == rubrics[0] for it in rubrics) else None
        self.name = self._name or (self.rubric.name if self.rubric else self._kind)
        self.needs = list(dict.fromkeys(need for member in members for need in member.needs))
        self.reads_output = any(member.reads_output for member in members)
        self.models = list(dict.fromkeys(model for member in members for model in member.models))
        self.columns = {name: read for member in members for name, read in member.columns.items()}
        self.notes = list(dict.fromkeys(note for member in members for note in member.notes))

    @property
    @abstractmethod
    def _settings(self) -> object:
        """Whatever else changes its scores."""

    @cached_property
    def parts(self) -> dict[str, str]:
        # A member's calibration and bar change what the whole scores, unlike those of the whole.
        applied = {"map", "fusion", "checks", "band"}
        members = [
            [it.fingerprint, it.bar()[0], it.calibration and it.calibration.model_dump(include=applied)]
            for it in self.members
        ]
        return {"members": digest(members, 16), "settings": digest([self._kind, self._settings], 16)}

    @property
    def can_miss(self) -> bool:
        return any(member.can_miss for member in self.members)

    async def _ask_member(
        self, index: int, evidence: Evidence, dispatcher: Dispatcher, sample: int
    ) -> Verdict:
        member = self.members[index]
        verdict = await member.verdict(evidence.case, evidence.run, dispatcher, sample)
        bar, source = member.bar()
        own = {"judge": self.labels[index], "min_score": None if source == "default" else bar}
        return verdict.model_copy(update=own)

    def _with_members(self, members: Sequence[BaseJudge]) -> Self:
        other = copy(self)
        other._set_members(members)
        return other

    def with_rubric(self, rubric: Rubric) -> Self:
        other = self._with_members([member.with_rubric(rubric) for member in self.members])
        other.name = rubric.name
        return other

    def _use_version(self, version: int) -> None:
        name = self.name
        self._set_members([member._at_version(version) for member in self.members])
        self.name = name

    def part_for(self, calibration: Calibration) -> BaseJudge:
        # If none fits, the closest is returned, so that the error can say what changed.
        return max(
            [super().part_for(calibration), *(member.part_for(calibration) for member in self.members)],
            key=lambda it: (
                it.parts == calibration.parts,
                it.parts.keys() == calibration.parts.keys(),
                len(it.parts.items() & calibration.parts.items()),
            ),
        )

    def _use_calibration(self, choice: CalibrationChoice) -> None:
        """A calibration that was fitted for a member is applied to that member."""
        if choice in (None, "auto", "none") or not isinstance(choice, Calibration | str | Path):
            return super()._use_calibration(choice)
        saved = choice if isinstance(choice, Calibration) else Calibration.load(choice)
        if (part := self.part_for(saved)) is self or self._version_for(saved):
            return super()._use_calibration(choice)
        saved.require_fit(part.name, part.parts, "The calibration" if saved is choice else str(choice))
        name = self.name
        self._set_members(
            [
                it.with_calibration(saved) if it.part_for(saved).parts == saved.parts else it
                for it in self.members
            ]
        )
        self.name = name
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.members)!r})"


def _labels(members: Sequence[BaseJudge]) -> list[str]:
    """A distinct label for each member: its given name, else its model, else its rubric."""
    names = [member.name for member in members]
    by_model = [
        it.models[0].name if it.rubric and it.name == it.rubric.name and len(it.models) == 1 else it.name
        for it in members
    ]
    return made_unique(max(by_model, names, key=lambda listed: len(set(listed))), "{name} ({number})")
