"""The bar and calibration that a tuned rubric carries, so that its file gives the verdicts that were seen."""

from judge.common.validation import validated
from judge.core.rubric import Rubric, Tuned
from judge.judging.base import BaseJudge, CalibrationChoice
from judge.score_map.calibration import Calibration, shipped_calibrations

NOT_APPLIED = (
    "The bar and calibration under `tuned` in the rubric {name!r} are not applied: they were fitted on "
    "{model}, and the wording, the model or its settings differ. Fit new ones with `judge calibrate --save`."
)


def tuned_for(judge: BaseJudge, calibration: Calibration | None, min_score: float) -> Tuned:
    shipped = calibration in shipped_calibrations().values()
    fields = calibration and calibration.model_dump(mode="json")
    return Tuned(
        model=judge.info(None).model,
        fingerprint=judge.fingerprint,
        min_score=min_score,
        calibration="shipped" if shipped else fields,
    )


def calibration_choice(judge: BaseJudge, rubric: Rubric, given: CalibrationChoice) -> CalibrationChoice:
    """What "auto" means for this rubric."""
    if given != "auto" or (tuned := rubric.tuned) is None:
        return given
    if isinstance(tuned.calibration, dict):
        saved = _saved(rubric)
        return saved if judge.part_for(saved).parts == saved.parts else given
    turned_off = tuned.calibration is None and tuned.fingerprint == judge.fingerprint
    return None if turned_off and judge.fingerprint in shipped_calibrations() else given


def tuned_bar(judge: BaseJudge, rubric: Rubric) -> float | None:
    """The bar holds only on the scale that it was set on: the same judge, with the same calibration."""
    if (tuned := rubric.tuned) is None or tuned.fingerprint != judge.fingerprint:
        return None
    if isinstance(tuned.calibration, dict):
        same = judge.calibration == _saved(rubric)
    elif tuned.calibration == "shipped":
        same = judge.calibration in shipped_calibrations().values()
    else:
        same = judge.calibration is None
    return tuned.min_score if same else None


def _saved(rubric: Rubric) -> Calibration:
    assert rubric.tuned is not None
    return validated(Calibration, rubric.tuned.calibration, f"The calibration in the rubric {rubric.name!r}")
