"""The options that ask for a band: the scores at which a judge abstains."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from judge.common.errors import InputError
from judge.judging.base import BaseJudge
from judge.judging.cascade import Cascade
from judge.score_map.parts import Band

DEFAULT_CONFIDENCE = 0.9


class BandOptions(NamedTuple):
    """A bound on the error, or a share of rows for the next stage, or neither. `stage` counts from 0."""

    max_error: float | None = None
    confidence: float = DEFAULT_CONFIDENCE
    send_on: float | None = None
    stage: int = 0

    @property
    def wants_band(self) -> bool:
        return self.max_error is not None or self.send_on is not None

    @classmethod
    def of(cls, options: Mapping[str, Any], judge: BaseJudge | None, several: bool) -> "BandOptions":
        given = {name: options[name] for name in cls._fields if options.get(name) is not None}
        if "max_error" in given and "send_on" in given:
            raise InputError("--max-error and --send-on each set the band. Give one.")
        if "confidence" in given and "max_error" not in given:
            raise InputError("--confidence is that of a bound on the error. Give --max-error too.")
        if given and several:
            raise InputError("A band is fitted for one judge at a time. Give one.")
        band_options = cls(**given | {"stage": given.get("stage", 1) - 1})
        if not isinstance(judge, Cascade):
            if "stage" in given:
                raise InputError("--stage picks a stage of a cascade, and this judge is not one.")
            return band_options
        if band_options.stage >= len(judge.members):
            raise InputError(f"--stage must be from 1 to {len(judge.members)}, the stages of this cascade.")
        # Any stage's bound may be the one that fails, so they share the risk.
        return band_options._replace(confidence=1 - (1 - band_options.confidence) / len(judge.members))


def band_sentence(band: Band, judge: str) -> str:
    if band.min_certainty is not None or band.max_error is None or band.confidence is None:
        return f"The new calibration gives {judge} a band. {band}"
    fewest = math.ceil(math.log(1 - band.confidence) / math.log(1 - band.max_error))
    return (
        f"No band holds the error to {band.max_error * 100:g}%, so {judge} would abstain on every row. "
        f"The test found {band.wrong:,} wrong among {band.tested:,} independent rows; with none wrong "
        f"it takes {fewest:,}. Label more questions, or allow a higher --max-error."
    )
