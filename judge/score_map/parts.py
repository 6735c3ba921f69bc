"""The parts of a calibration: the score maps, the confusion matrix, and the band where a judge abstains."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from judge.core.spec import Share, Spec
from judge.score_map.signals import check_signal_name

DIGITS = 6
Weight = Annotated[float, Field(ge=-1e9, le=1e9, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]


class Logistic(Spec):
    """The chance of a pass is the sigmoid of `intercept` plus each signal times its weight."""

    kind: Literal["logistic"] = "logistic"
    intercept: Weight
    weights: dict[str, Weight]

    @model_validator(mode="after")
    def _known_signals(self) -> Self:
        for name in self.weights:
            check_signal_name(name)
        return self

    def __call__(self, signals: Mapping[str, float]) -> float:
        odds = self.intercept + sum(weight * signals[name] for name, weight in self.weights.items())
        return round(0.5 + math.tanh(odds / 2) / 2, DIGITS)


class Isotonic(Spec):
    """Straight lines between `points` of (raw score, chance of a pass), and flat beyond the ends."""

    kind: Literal["isotonic"] = "isotonic"
    points: list[tuple[Share, Share]] = Field(min_length=1)

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if any(left[0] >= right[0] or left[1] > right[1] for left, right in pairwise(self.points)):
            raise ValueError("the points must rise from first to last.")
        return self

    def __call__(self, signals: Mapping[str, float]) -> float:
        after = bisect_right(self.points, (signals["score"], 1))
        (x0, y0), (x1, y1) = self.points[max(after - 1, 0)], self.points[min(after, len(self.points) - 1)]
        return round(y0 if x0 == x1 else y0 + (y1 - y0) * (signals["score"] - x0) / (x1 - x0), DIGITS)


class ConfusionMatrix(Spec):
    """Verdicts against labels, where a pass is the positive class."""

    tp: Count
    fn: Count
    tn: Count
    fp: Count

    @property
    def rows(self) -> int:
        return self.tp + self.fn + self.tn + self.fp


def certainty(score: float) -> float:
    return round(max(score, 1 - score), DIGITS)


class Band(Spec):
    """The judge answers only where the `certainty` of its calibrated score is `min_certainty` or more."""

    min_certainty: Share | None
    """None when the labels supported no band. The judge then abstains on every row."""
    answered: Share
    """The share of rows that the judge answers, out of sample."""
    max_error: Share | None = None
    """The bound on the error rate of the answered rows, if one was asked for. It holds with `confidence`."""
    confidence: Share | None = None
    tested: Count = 0
    """How many independent held-out rows were answered. `wrong` counts the errors among them."""
    wrong: Count = 0

    def answers(self, score: float) -> bool:
        return self.min_certainty is not None and certainty(score) >= self.min_certainty

    def __str__(self) -> str:
        if self.min_certainty is None:
            return "It abstains on every row."
        ends = f"{1 - self.min_certainty:.3g} and {self.min_certainty:.3g}"
        said = f"It abstains on scores between {ends}, and answers about {self.answered:.0%} of rows"
        if self.max_error is None or self.confidence is None:
            return f"{said}."
        sure = f"{self.confidence * 100:.3g}% confidence"
        return f"{said}; with {sure}, at most {self.max_error * 100:g}% of those verdicts are wrong."
