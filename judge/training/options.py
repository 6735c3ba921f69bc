"""The options of training."""

from collections.abc import Callable

from judge.core.spec import Share
from judge.files.labels import Span
from judge.jobs.options import RowOptions

OnProgress = Callable[[int, int], object]


class TrainOptions(RowOptions, total=False):
    scale: Span | None
    """The labels are grades on this scale, such as "1-5"."""
    pass_grade: float | None
    score_scale: Span | None
    """The scale of `scores`, when it is not 0 to 1."""
    min_score: Share | None
    """The lowest of `scores` that passes, from 0 to 1. By default, 0.7."""
    name: str | None
    progress: bool
    """Shows notes on stderr."""
