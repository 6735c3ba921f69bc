"""Explains a report of scores or of a suite: its result, how sure it is, and what to do next."""

from collections.abc import Sequence

from judge.common.text import plural
from judge.reports.causes import Cause
from judge.reports.corrected import LABELS_UNUSED, Corrected
from judge.reports.report import Report
from judge.stats.figure import Figure
from judge.views.wording.common import COMMONEST, NEXT, SURE, TRUST, Explanation
from judge.views.wording.report import correction_text, noun

WIDE = 0.2
"""An interval wider than this is worth more labels."""


def result(report: Report) -> str:
    summary = report.summary
    if scenarios := summary.scenarios:
        passed = sum(scenario.status == "passed" for scenario in scenarios)
        text = f"{passed:,} of {plural(len(scenarios), 'scenario')} passed"
    else:
        text = f"{summary.passed:,} of {plural(summary.rows, noun(report))} passed"
    if not report.finished:
        text += " before the job stopped"
    if summary.unscored:
        text += f", with {plural(summary.unscored, noun(report))} unscored"
    if summary.forbidden:
        return f"{text}, and something forbidden happened in {plural(summary.forbidden, noun(report))}."
    if corrected := _by_own_labels(report):
        rate = corrected.rate.show(".1%")
        return f"Corrected for the judge's errors, {rate} of the rows pass. As judged, {text}."
    return f"{text}."


def explain(report: Report) -> Explanation:
    summary = report.summary
    which = "failed or incomplete" if summary.incomplete else "failed"
    failure = commonest(report.causes, plural(summary.failed + summary.incomplete, f"{which} {noun(report)}"))
    return {SURE: _sure(report), COMMONEST: failure, TRUST: _trust(report), NEXT: _next(report)}


def beside_the_rates(report: Report) -> Explanation:
    """What `rate_lines` has not said already."""
    known = (SURE, TRUST) if report.summary.corrected or not report.summary.judges else (SURE,)
    return {heading: text for heading, text in explain(report).items() if heading not in known}


def commonest(causes: Sequence[Cause], among: str) -> str | None:
    if not causes:
        return None
    example = f" ({causes[0].example})" if causes[0].example else ""
    return f"{causes[0].name}{example}: {causes[0].rows:,} of {among}."


def _by_own_labels(report: Report) -> Corrected | None:
    """A rate that is corrected with a calibration's labels rests on an assumption, so it is left out."""
    it = report.summary.corrected
    return it if it and it.rate.value is not None and it.design != "calibration" else None


def _sure(report: Report) -> str:
    summary, items = report.summary, f"{noun(report)}s"
    if summary.pass_rate.value is None:
        return "Nothing was scored, so there is no pass rate."
    if corrected := _by_own_labels(report):
        if corrected.rate.low is None:
            return "The labels are too few to say how sure the corrected rate is."
        return f"If people labelled every row, {_between(corrected.rate)} would pass (95% interval)."
    if summary.pass_rate.low is None:
        return f"These {items} are too few or too alike to say how others would do."
    left_out = f" That leaves out the {summary.unscored:,} unscored." if summary.unscored else ""
    return f"Of more {items} like these, {_between(summary.pass_rate)} would pass (95% interval).{left_out}"


def _between(rate: Figure) -> str:
    return f"between {rate.low:.1%} and {rate.high:.1%}"


def _trust(report: Report) -> str:
    if not report.summary.judges:
        return "No judge was used: only checks decided."
    if (corrected := report.summary.corrected) and corrected.labels:
        return correction_text(corrected)
    return "No labels check it in this report, so its own mistakes are not in the interval."


def _next(report: Report) -> str:
    summary, items = report.summary, noun(report)
    if summary.forbidden:
        return f"Read the {plural(summary.forbidden, items)} in which something forbidden happened."
    if not report.finished:
        return "Run the job again to finish it."
    if summary.unscored:
        return f"Read why {plural(summary.unscored, items)} got no score, fix that, and run it again."
    if summary.judges and not summary.scenarios:
        corrected = _by_own_labels(report)
        if corrected is None and any(note.startswith(LABELS_UNUSED) for note in report.about.notes):
            return "Check the judge against the labels that these rows have, with `judge calibrate`."
        if corrected is None:
            some = "50 random rows" if summary.rows > 50 else "these rows"
            return f"Label {some} in `judge review`, then score with `--labels review`."
        if corrected.rate.low is None or (corrected.rate.high or 1) - corrected.rate.low > WIDE:
            return "Label more rows, to narrow the interval."
    if report.causes:
        return f"Read the {items}s with the commonest failure, fix it, and run `judge compare`."
    if summary.judges and summary.scenarios:
        return "Read some runs, to see that you agree with the judge."
    return "Keep this report, and run `judge compare` after the next change."
