"""The judge that `judge train` writes."""

import asyncio
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from judge.common.digest import digest
from judge.common.text import plural
from judge.core.spec import Spec
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share
from judge.judging.embedded import embeddings, language
from judge.judging.embedded.head import chance_of
from judge.judging.embedded.linear import features
from judge.judging.embedded.linear.coefficients import Weights
from judge.stats.figure import Figure

METHOD = "trained"
MIN_SCORE = 0.5
"""A score is the chance of a pass, so this bar makes the fewest mistakes."""
_PHRASES_SHOWN = 4


class Trained(Spec):
    """What was learned. It is not meant to be edited."""

    version: int = features.VERSION
    embeddings: str = embeddings.WEIGHTS
    reads: list[Literal["input", "output", "reference", "context", "steps", "log"]] = Field(min_length=1)
    english: bool
    """It was trained on English, and so leaves other languages unscored."""
    rows: int
    kappa: Figure
    """Out of fold."""
    weights: Weights

    @model_validator(mode="before")
    @classmethod
    def _of_this_version(cls, data: Any) -> Any:
        if isinstance(data, dict):
            version, model = data.get("version", features.VERSION), data.get("embeddings", embeddings.WEIGHTS)
            if (str(version), model) != (str(features.VERSION), embeddings.WEIGHTS):
                raise ValueError(
                    f"it was trained by another release (version {version}, {model}). "
                    "Upgrade judge, or run `judge train` again."
                )
        return data

    @model_validator(mode="after")
    def _reads_a_text(self) -> Self:
        if not {"output", "context"}.intersection(self.reads):
            raise ValueError("`reads` must have `output` or `context`. Run `judge train` again.")
        return self


class TrainedJudge(BaseJudge):
    """Made by `train`, or by `load_judge` from the file that it saved. Its score is the chance of a pass."""

    def __init__(
        self,
        trained: Trained,
        *,
        name: str | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = None,
    ) -> None:
        self.trained = trained
        self.name = name or METHOD
        self.min_score = checked_share("min_score", min_score)
        self.needs = [field for field in trained.reads if field != "output"]
        self.reads_output = "output" in trained.reads
        self.notes = [
            f"The judge {self.name!r} was trained on {plural(trained.rows, 'row')}, with a kappa of "
            f"{trained.kappa.show()} out of fold. That holds only for rows like those."
        ]
        self._use_calibration(calibration)

    def __repr__(self) -> str:
        return f"TrainedJudge({self.name!r})"

    @cached_property
    def parts(self) -> dict[str, str]:
        return {"weights": digest(self.trained.model_dump(mode="json", exclude={"rows", "kappa"}), 16)}

    def bar(self, of_call: float | None = None) -> tuple[float, str]:
        bar, source = super().bar(of_call)
        return (MIN_SCORE, "training") if source == "default" else (bar, source)

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        return await asyncio.to_thread(self._verdict, evidence)

    def _verdict(self, evidence: Evidence) -> Verdict:
        subject = "answer" if self.reads_output else "context"
        text = features.main_text(evidence, self.trained.reads)
        if not text:
            return Verdict(score=0, raw_score=0, reason=f"The {subject} is empty.", method=METHOD)
        if self.trained.english and language.unreadable(text):
            reason = f"The judge was trained on English, and the {subject} is not in English."
            return Verdict(score=None, error="unreadable", reason=reason, method=METHOD)
        row = features.read_row(evidence, self.trained.reads)
        score = round(chance_of(self.trained.weights.log_odds(row)), 6)
        reason = _reason(score, self.trained.weights.by_phrase(row))
        return Verdict(score=score, raw_score=score, reason=reason, method=METHOD)


def _reason(score: float, by_phrase: dict[str, float]) -> str:
    outcome, sign = ("passed", 1) if score >= MIN_SCORE else ("failed", -1)
    toward = {it: sign * added for it, added in by_phrase.items() if sign * added > 0 and "^" not in it}
    strongest = sorted(toward, key=toward.__getitem__, reverse=True)[:_PHRASES_SHOWN]
    listed = ", ".join(f'"{phrase.replace("_", " ")}"' for phrase in strongest)
    return f"It is most like the rows that {outcome} in training." + (
        listed and f" Words that point that way: {listed}."
    )
