"""A linear model over a row's features, as it is written in a file."""

import math
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from judge.core.spec import Spec
from judge.judging.embedded import embeddings
from judge.judging.embedded.linear.features import Features

LARGEST = 1e6
Weight = Annotated[float, Field(ge=-LARGEST, le=LARGEST, allow_inf_nan=False)]


class Weights(Spec):
    """The long lists are text with spaces between the items, which keeps the file short and quick to read."""

    bias: Weight
    numbers: dict[str, tuple[Weight, Weight, Weight]]
    """Each one's weight, and the lowest and highest value that training met, to which a value is clipped."""
    vector: str
    """A weight for each place of the embedding."""
    phrases: dict[str, str]
    """For each part of a row: a phrase and its weight on each line."""

    @model_validator(mode="after")
    def _readable(self) -> Self:
        try:
            listed = [weight for part in self._phrases.values() for weight in part.values()]
            is_whole = len(self._vector) == embeddings.SIZE and all(
                abs(it) <= LARGEST for it in (*self._vector, *listed)
            )
        except ValueError:
            is_whole = False
        if not is_whole:
            raise ValueError("the weights are damaged. Restore the file, or run `judge train` again.")
        return self

    @cached_property
    def _vector(self) -> list[float]:
        return list(map(float, self.vector.split()))

    @cached_property
    def _phrases(self) -> dict[str, dict[str, float]]:
        read = {}
        for part, text in self.phrases.items():
            items = text.split()
            read[part] = dict(zip(items[::2], map(float, items[1::2]), strict=True))
        return read

    def log_odds(self, features: Features) -> float:
        numbers = sum(
            weight * min(max(features.numbers.get(name, low), low), high)
            for name, (weight, low, high) in self.numbers.items()
        )
        vector = float(features.vector @ self._vector)
        return self.bias + numbers + vector + sum(self.by_phrase(features).values())

    def by_phrase(self, features: Features) -> dict[str, float]:
        """What each phrase adds to the log-odds. Each adds less in a part with more known phrases."""
        added: dict[str, float] = {}
        for part, known in self._phrases.items():
            held = sorted(phrase for phrase in features.phrases.get(part, ()) if phrase in known)
            for phrase in held:
                added[phrase] = added.get(phrase, 0) + known[phrase] / math.sqrt(len(held))
        return added
