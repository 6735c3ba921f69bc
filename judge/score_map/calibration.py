"""A judge's fitted score map and measured error rates, and how they are applied."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from judge.common.atomic import write_text
from judge.common.errors import FatalError, InputError
from judge.common.shipped import shipped
from judge.common.validation import validated
from judge.core.case import Case
from judge.core.spec import Share, Spec
from judge.core.verdict import Verdict
from judge.core.viewing import HasPage
from judge.evidence.evidence import Evidence
from judge.loading.handwritten import of_this_format, read_text
from judge.score_map.parts import Band, ConfusionMatrix, Isotonic, Logistic
from judge.score_map.signals import BY_ROW, CHECK, Marks, check_digests, score_signals, signals_of
from judge.stats.figure import Figure

RECORDED = "scores"
"""The only key in `parts` when a calibration was fitted on another tool's scores."""


class Calibration(HasPage, Spec):
    """What `calibrate` fitted for one judge. A calibrated score is the chance that a label would say pass."""

    format: Literal[1] = 1
    judge: str
    model: str | None = None
    fingerprint: str
    parts: dict[str, str]
    """A digest of each thing that the fingerprint covers."""
    source: str = ""
    """The labelled data that it was fitted on."""
    map: Annotated[Logistic | Isotonic, Field(discriminator="kind")] | None = None
    """Maps the raw score to the chance of a pass. None leaves scores as they are."""
    fusion: Logistic | None = None
    """Weighs several signals. It replaces `map` on rows that have all of them."""
    checks: dict[str, str] = {}
    """When the fusion uses checks: a digest of each, or "by row" for one that differed between rows."""
    threshold: Share
    """The suggested `min_score`, on the calibrated score."""
    band: Band | None = None
    counts: ConfusionMatrix
    """Out of sample, at `threshold`."""
    agreement: dict[str, Figure] = {}
    """Out of sample, at `threshold`."""
    sample: str = ""
    """The `row_key`s of a random sample of the rows that it was fitted on."""
    saw_reference: bool = False
    """True for files without this key, from the release that showed every rubric the reference."""

    @model_validator(mode="after")
    def _has_a_plain_map(self) -> Self:
        if isinstance(self.map, Logistic) and not self.map.weights.keys() <= score_signals(0).keys():
            raise ValueError("`map` may weigh only `score` and `logit`. Other signals belong in `fusion`.")
        if self.fusion and not self.map:
            raise ValueError("`fusion` needs a `map`, for the rows that lack a signal.")
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Calibration":
        fix = "Make one with `judge calibrate --save`."
        text = read_text(Path(path).expanduser())
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a calibration: it is not JSON ({error}). {fix}") from None
        data = of_this_format(data, path)
        if not isinstance(data, dict) or "fingerprint" not in data:
            raise InputError(f"{path} is not a calibration. {fix}")
        return validated(cls, {"saw_reference": True, **data}, str(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            write_text(path, f"{self.model_dump_json(indent=2)}\n")
        except FatalError as error:
            raise InputError(str(error)) from None

    def require_fit(self, judge: str, parts: Mapping[str, str], origin: str) -> None:
        """Refuses any judge but the one that it was fitted for, and names what changed."""
        changed = [name for name in {**self.parts, **parts} if self.parts.get(name) != parts.get(name)]
        if not changed:
            return
        if RECORDED in self.parts:
            cause = f"it was fitted on the recorded scores in the column {self.judge!r}"
        else:
            listed = " and ".join(filter(None, [", ".join(changed[:-1]), changed[-1]]))
            model = f" on {self.model}" if self.model else ""
            cause = f"it was fitted for {self.judge!r}{model}, and the {listed} changed"
        raise InputError(
            f"{origin} does not fit the judge {judge!r}: {cause}. "
            "Fit a new one with `judge calibrate --save`, or leave it out."
        )

    def has_checks_of(self, case: Case) -> bool:
        """Whether the fusion uses checks, and the case's are the ones that it was fitted with."""
        if not self.checks:
            return False
        own = check_digests(case)
        return all(self.checks.get(key) in (BY_ROW, own.get(key, "")) for key in {*self.checks, *own})

    def score(self, raw: float, signals: Mapping[str, float] | None = None) -> float:
        """The calibrated score for a raw one."""
        known = {**(signals or {}), **score_signals(raw)}
        if self.fusion and self.fusion.weights.keys() <= known.keys():
            return self.fusion(known)
        return self.map(known) if self.map else raw

    def apply(
        self, verdict: Verdict, evidence: Evidence | None = None, marks: Marks | None = None
    ) -> Verdict:
        """Calibrates a raw verdict. `evidence` and `marks` give the signals for the fusion."""
        if verdict.missed or (verdict.score is None and not verdict.bounds):
            return verdict
        signals = signals_of(verdict, evidence, marks) if self.fusion else {}
        if verdict.score is None:
            assert verdict.bounds
            low, high = sorted(self.score(bound, signals) for bound in verdict.bounds)
            # A low bound of 0 may mean a missed required criterion, which no calibration raises.
            return verdict.model_copy(update={"bounds": (low if verdict.bounds[0] else 0.0, high)})
        update = {"score": self.score(verdict.score, signals), "raw_score": verdict.score}
        if self.fusion and (lacking := [name for name in self.fusion.weights if name not in signals]):
            same_checks = f"the same checks ({', '.join(self.checks)})"
            names = dict.fromkeys(same_checks if name.startswith(CHECK) else name for name in lacking)
            note = (
                f"Some rows lack what the calibration of {self.judge!r} was fitted with: {', '.join(names)}. "
                "They get its plain map, to which its error rates do not apply."
            )
            return verdict.model_copy(update={**update, "notes": [*verdict.notes, note]})
        return verdict.model_copy(update=update)

    def withhold(self, verdict: Verdict) -> Verdict:
        """The calibrated verdict, or an abstention if its score is inside the band."""
        if self.band is None or verdict.missed:
            return verdict
        if verdict.score is None:
            # The band was tested only on complete verdicts, so a partial one decides nothing.
            return verdict.model_copy(update={"bounds": None})
        if self.band.answers(verdict.score):
            return verdict
        reason = f"The judge is not sure enough: it would score {verdict.score:.2f}. {verdict.reason}".strip()
        return verdict.model_copy(update={"score": None, "error": "abstained", "reason": reason})

    def fitted_among(self, keys: Iterable[str]) -> int:
        """About how many of the rows that it was fitted on are among these `row_key`s."""
        sample = set(self.sample.split())
        return round(self.counts.rows * len(sample.intersection(keys)) / max(len(sample), 1))

    def __str__(self) -> str:
        kappa = f"; kappa {self.agreement['kappa']} there" if "kappa" in self.agreement else ""
        meaning = "A score is the chance of a pass" if self.map else "Scores are left as they are"
        return (
            f"{self.judge} is calibrated, and measured on {self.counts.rows:,} labels from "
            f"{self.source or 'other data'}{kappa}. "
            f"{meaning}, and the fitted threshold is {self.threshold:.2f}."
        ) + (f" {self.band}" if self.band else "")


@cache
def shipped_calibrations() -> dict[str, Calibration]:
    """By the fingerprint of the judge that each was fitted for."""
    loaded = map(Calibration.load, shipped("calibrations", ".json").values())
    return {calibration.fingerprint: calibration for calibration in loaded}
