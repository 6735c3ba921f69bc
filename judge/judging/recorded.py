"""Scores that another tool has already made, as a judge."""

from collections.abc import Mapping
from functools import cached_property

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.files.cells import cell, number
from judge.files.labels import LABEL_WORDS, Span, read_span
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share
from judge.score_map.calibration import RECORDED


class RecordedScores(BaseJudge):
    """Gives the score in a row's `column`, or under that key in a live run's `data`. A blank is unscored."""

    reads_output = False

    def __init__(
        self,
        column: str,
        scale: Span = (0, 1),
        *,
        name: str | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = None,
    ) -> None:
        self.name = name or column
        self.min_score = checked_share("min_score", min_score)
        self._column, self._span = column, read_span(scale, "scale")
        self.columns = {column: self._read}
        self._use_calibration(calibration)

    def __repr__(self) -> str:
        return f"RecordedScores({self._column!r})"

    @cached_property
    def parts(self) -> dict[str, str]:
        return {RECORDED: digest([self._column, self._span], 16)}

    def _read(self, value: object) -> float | None:
        return read_score(value, self._span, "scale:")

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        data = evidence.run.data
        try:
            score = self._read(cell(data, self._column)) if isinstance(data, Mapping) else None
        except InputError as error:
            return Verdict(score=None, error="bad_reply", reason=f"{self._column}: {error}")
        if score is None:
            return Verdict(
                score=None, error="missing_field", reason=f"No score is recorded in {self._column!r}."
            )
        return Verdict(
            score=score, raw_score=score, reason=f"Recorded in {self._column!r}.", method="recorded"
        )


def read_score(value: object, span: tuple[float, float], option: str) -> float | None:
    """From 0 to 1, or None for a blank. `option` is the one that states the scale."""
    if isinstance(value, str) and (word := LABEL_WORDS.get(value.strip().casefold())) is not None:
        return word
    try:
        score = number(value)
    except InputError as error:
        raise InputError(f"{error} Leave the cell blank where the tool gave no score.") from None
    low, high = span
    # Rounded, since a cosine may be recorded as 1.0000000000000002.
    if score is not None and not low <= round(score, 12) <= high:
        raise InputError(
            f"{score:.13g} is not a score from {low:g} to {high:g}. "
            f"State the tool's scale, such as {option} 1-5 or {option} 0-100."
        )
    # Rounded, so that 7 of 0-10 meets a bar of 0.7.
    return None if score is None else round((score - low) / (high - low), 12)
