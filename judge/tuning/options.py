"""The keyword arguments of a tuning."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from judge.files.labels import Span
from judge.jobs.options import DatasetOptions

OnProgress = Callable[[int, int], object]
"""Called with how many verdicts are done, and how many there are to do."""


class TuningOptions(DatasetOptions, total=False):
    scale: Span | None
    pass_grade: float | None
    max_calls: Annotated[int, Field(ge=0)] | None
    """The most requests to send, to the judge and the writer together, retries included."""
    as_used: bool
    """Uses the start's own calibration and `min_score`, and does not refit its threshold."""
