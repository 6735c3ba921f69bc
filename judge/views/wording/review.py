"""The review page's results, in plain words."""

from typing import NamedTuple

from judge.common.text import plural
from judge.judging.base import BaseJudge
from judge.reports.report import Report
from judge.stats.figure import Figure
from judge.store.labels import Sample
from judge.views.wording import explanation
from judge.views.wording.common import COMMONEST, NEXT, SURE, TERMS, TRUST, Explanation

_LABEL_MORE = "Label more rows, and test again on those."
AFTER_A_TEST = {
    "improved": "Download the rubric, and score with it: `judge score FILE --rubric RUBRIC`.",
    "unproven": _LABEL_MORE,
    "contaminated": _LABEL_MORE,
    "regressed": "Restore version 0 under Rubric, and read this version's mistakes before another try.",
    "unchanged": "Read the mistakes under Rubric, and try a version that corrects them.",
}


class SampleFigures(NamedTuple):
    sample: Sample
    report: Report | None
    corrected: Figure
    """The judge's pass rate, corrected with the sample."""
    alone: Figure
    """The sample's own pass rate."""
    agreement: Figure

    @property
    def rate(self) -> Figure:
        return self.alone if self.corrected.value is None else self.corrected


def result(it: SampleFigures) -> str:
    if it.corrected.value is not None:
        return f"By the labels, {it.corrected.show('.1%')} of the rows pass"
    if it.sample.labels:
        return f"{it.alone.show('.1%')} of the random sample passes"
    return "There is no random sample yet"


def explain(it: SampleFigures, has_rubric: bool) -> Explanation:
    failure = None if it.report is None else explanation.explain(it.report).get(COMMONEST)
    return {
        SURE: _sure(it),
        COMMONEST: failure and f"By the judge: {failure}",
        TRUST: _trust(it),
        NEXT: _next(it, has_rubric),
    }


def _sure(it: SampleFigures) -> str:
    if not it.sample.labels:
        return "Only labels from the random sample say how many rows pass. The others would bias it."
    labels = plural(len(it.sample.labels), "random label")
    basis = f"the judge's pass rate, corrected with {labels}"
    if it.corrected.value is None:
        basis = f"from {labels} alone, of runs that completed"
    return f"That is {basis}. {TERMS['interval']}"


def _trust(it: SampleFigures) -> str:
    if it.report is None:
        return "No judge has been through all the rows, so this rests on the labels only."
    if it.agreement.value is None:
        return "No random label checks it yet, so its pass rate may be far off."
    return f"It agrees with {it.agreement.show('.0%')} of the random labels."


def _next(it: SampleFigures, has_rubric: bool) -> str:
    if it.rate.low is None or (it.rate.high or 1) - it.rate.low > explanation.WIDE:
        return f"Label {'more ' * bool(it.sample.labels)}rows of the random sample, under Label."
    if not has_rubric:
        return "Turn your notes into a rubric, under Rubric."
    if it.agreement.value == 1:
        return "See whether the judge can be fooled, with `judge probe`."
    return "Read the judge's mistakes under Rubric, and edit it."


def bar(value: float) -> str:
    """The score that passes, in the same words on every view."""
    return f"Passes at {value:.3g} or more"


def scale(judge: BaseJudge, fitted: bool) -> str:
    if judge.calibration:
        return TERMS["calibrated"]
    return TERMS["raw"] + " That bar is the one that gets most train rows right." * fitted
