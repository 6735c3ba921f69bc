"""What a cascade's agreement and cost would be, for each share of rows that one stage sends on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from judge.calibration.band import certainties, cut_for
from judge.calibration.band_options import BandOptions, band_sentence
from judge.calibration.collect import CollectedScores
from judge.calibration.fit import Fit
from judge.calibration.labelled_rows import LabelledRows
from judge.calibration.measure import Measurement
from judge.calibration.report import CalibrationReport, CascadePoint, Metrics
from judge.calibration.scored_rows import ScoredRows
from judge.common.errors import InputError
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence, row_key
from judge.judging.base import DEFAULT_MIN_SCORE
from judge.judging.cascade import NO_BAND, Cascade
from judge.judging.pooling import aligned, aligned_ends
from judge.stats.bootstrap import Array

STEPS = 20


def require_fresh_rows(cascade: Cascade, band_options: BandOptions, rows: LabelledRows) -> None:
    """Refuses rows that an earlier stage was calibrated on, since it passes on a biased sample of them."""
    for label, stage in zip(cascade.labels[: band_options.stage], cascade.members, strict=False):
        keys = (row_key(Evidence.of(case, run)) for _, case, run in rows)
        if band_options.max_error is not None and stage.calibration and stage.calibration.fitted_among(keys):
            raise InputError(
                f"The stage {label} was calibrated on rows of {rows.name}, so a bound for a later stage "
                "would not hold. Give other labelled rows."
            )


class _Route(NamedTuple):
    """One row. A score is on the cascade's scale, and NaN if there is none."""

    position: int
    reaches: bool
    """Whether it gets as far as the stage."""
    cost: float
    """The cost of the stages up to and including this one."""
    otherwise: float
    """The score that it gets if that stage does not answer, and `further_cost` is what that adds."""
    further_cost: float


class _Tradeoff:
    """The cascade's verdicts and cost for any position of the stage's band."""

    def __init__(self, routes: Sequence[_Route], rows: LabelledRows, stage: ScoredRows, fitted: Fit) -> None:
        positions, self._reaches, self._cost, self._otherwise, self._further = map(
            np.array, zip(*routes, strict=True)
        )
        labels = np.array([rows.labels[it.position].passed for it in routes], bool)
        groups = np.array([rows.groups[it.position] for it in routes])
        self._rows = ScoredRows(positions, labels, groups, np.zeros(len(routes), bool), {})
        at = np.searchsorted(positions, stage.positions)
        self._sure, self._scores, self._verdicts = np.zeros((3, len(routes)))
        self._sure[at], self._verdicts[at] = certainties(fitted.scores), fitted.verdicts
        self._scores[at] = [aligned(score, fitted.threshold) for score in fitted.scores.tolist()]

    def _kept(self, cut: float | None) -> Array:
        return self._sure >= (np.inf if cut is None else cut)

    def measured(self, cut: float | None, seed: int, *, with_scores: bool = False) -> Metrics:
        kept = self._kept(cut)
        scores = np.where(kept, self._scores, self._otherwise)
        verdicts = np.where(kept, self._verdicts > 0, self._otherwise >= DEFAULT_MIN_SCORE)
        known = np.isfinite(scores)
        found = self._rows.take(known).agreement(
            verdicts[known], scores[known] if with_scores else None, seed
        )
        return Metrics(**dict(found), threshold=DEFAULT_MIN_SCORE)

    def point(self, cut: float | None, seed: int) -> CascadePoint:
        sent, kept = self._reaches & ~self._kept(cut), self._kept(cut)
        measured = self.measured(cut, seed)
        cost = float(np.where(sent, self._further, 0).mean() + self._cost.mean())
        return CascadePoint(
            sent_on=sent.sum() / self._reaches.sum(),
            min_certainty=cut,
            kappa=measured.kappa,
            accuracy=measured.accuracy,
            unscored=np.isnan(self._otherwise[~kept]).sum(),
            cost_usd=None if np.isnan(cost) else cost,
        )


def with_tradeoff(
    whole: Measurement,
    collected: CollectedScores,
    cascade: Cascade,
    band_options: BandOptions,
    measure: Callable[[CollectedScores], Measurement],
    seed: int,
) -> CalibrationReport:
    """Adds the trade-off between agreement and cost. `collected` holds every stage's verdicts."""
    seen, routes = _follow(collected, cascade, band_options.stage)
    stage, label = measure(seen), cascade.labels[band_options.stage]
    report, fitted = whole.report, stage.fitted
    lines = []
    update: dict[str, object] = {"trade_stage": label}
    if band_options.wants_band:
        notes = dict.fromkeys([*report.notes, *stage.report.notes])
        update |= {
            **{name: getattr(stage.report, name) for name in ("calibration", "steps", "why_not_fitted")},
            "calibrated": Metrics.undefined("no calibration was fitted"),
            "slices": [it.model_copy(update={"calibrated": None}) for it in report.slices],
            "notes": [note for note in notes if note != NO_BAND.format(stage=label)],
        }
    if fitted is None:
        lines.append(f"No band can be fitted for the stage {label}: {stage.report.why_not_fitted}.")
    else:
        outcomes, sure = _Tradeoff(routes, collected.rows, stage.sample, fitted), certainties(fitted.scores)
        cuts = dict.fromkeys(cut_for(sure, step / STEPS) for step in range(STEPS + 1))
        update["trade"] = [outcomes.point(cut, seed) for cut in cuts]
        if band := fitted.band:
            update["picked"] = picked = outcomes.point(band.min_certainty, seed)
            update["calibrated"] = outcomes.measured(band.min_certainty, seed, with_scores=True)
            lines.append(band_sentence(band, f"the stage {label}"))
            lines.append(
                f"It sends on {picked.sent_on:.0%} of rows, and the cascade's kappa is {picked.kappa}."
            )
    # Only the first sentence is about the cascade as given. The others describe the replaced fit.
    headline = [*(report.headline[:1] if band_options.wants_band else report.headline), *lines]
    return report.model_copy(update={**update, "headline": headline})


def _follow(collected: CollectedScores, cascade: Cascade, index: int) -> tuple[CollectedScores, list[_Route]]:
    """The stage's uncalibrated verdicts on the rows that reach it, and each row's route through the rest."""
    stage, rows = cascade.members[index], collected.rows
    model = stage.info(None).model or None
    seen = CollectedScores(rows, stage.name, model, stage.parts, stage.with_calibration(None).bar()[0], 0)
    routes = []
    assert collected.report is not None
    for position, result in zip(rows.labels, collected.report, strict=True):
        if not (asked := result.verdict.members if result.verdict is not None else []):
            continue
        stops = (n for n, verdict in enumerate(asked) if n != index and cascade.stops_at(n, verdict))
        end = next(stops, index)
        score = np.nan if end == index or asked[end].score is None else aligned_ends(asked[end])[0]
        paid, further = asked[: min(end, index) + 1], asked[index + 1 : end + 1]
        routes.append(_Route(position, end >= index, _cost(paid), score, _cost(further)))
        if end >= index:
            raw = asked[index].model_copy(update={"score": asked[index].raw_score})
            seen.add(position, result.case, result.run, raw, result.marks)
    return seen, routes


def _cost(verdicts: Sequence[Verdict]) -> float:
    return sum(np.nan if verdict.cost_usd is None else verdict.cost_usd for verdict in verdicts)
