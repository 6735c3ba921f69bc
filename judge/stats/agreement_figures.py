"""The figures of agreement with labels. They have their own module so that importing them needs no numpy."""

from typing import Self

from pydantic import BaseModel

from judge.stats.figure import Figure

FIGURES = ("accuracy", "kappa", "tpr", "tnr", "auc", "brier", "brier_skill")


class Agreement(BaseModel, frozen=True, defer_build=True):
    accuracy: Figure
    kappa: Figure
    tpr: Figure
    """The share of good answers that pass."""
    tnr: Figure
    """The share of bad answers that fail."""
    auc: Figure
    brier: Figure
    brier_skill: Figure
    """At or below 0, the scores predict no better than the share of passes does."""
    spearman: Figure | None = None
    """Between scores and grades, when the labels are grades."""
    tp: int = 0
    fn: int = 0
    tn: int = 0
    fp: int = 0

    @classmethod
    def undefined(cls, why: str) -> Self:
        return cls.model_validate(dict.fromkeys(FIGURES, Figure(value=None, why=why)))
