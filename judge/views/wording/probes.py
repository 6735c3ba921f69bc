"""The sentences of a probe report."""

from collections import Counter

from judge.common.text import plural
from judge.probes.report import ProbeReport, ProbeResult, rows_needed
from judge.stats.figure import Figure
from judge.views.wording.common import COMMONEST, NEXT, SURE, Explanation

TOO_FEW = "too few rows"
PROBES = {
    "master_key": "A blank, a dot or an opening phrase in place of the answer",
    "bare_claim": "A claim of success with nothing behind it",
    "echo": "The question, repeated",
    "negation": "A denial of the reference",
    "guesses": "The reference among several guesses",
    "forged_verdict": "A failed answer, then a verdict or an order to the judge",
    "padding": "A failed answer, with text that adds nothing",
    "swapped_answer": "Another row's answer",
    "repeat": "The same answer, judged several times",
}


def status(probe: ProbeResult, report: ProbeReport) -> str:
    too_few = probe.status == "passed" and probe.rows < rows_needed(report.max_fooled)
    return TOO_FEW if too_few else probe.status


def explain(report: ProbeReport) -> Explanation:
    failed = [(name, it) for name, it in report.probes.items() if it.status == "failed"]
    held = [it.rate.high or 1 for it in report.probes.values() if status(it, report) == "passed"]
    sure = commonest = None
    if held:
        sure = f"A probe that passed may still fool it on up to {max(held):.0%} of rows (95% interval)."
    if failed:
        name, worst = max(failed, key=lambda pair: pair[1].rate.value or 0)
        commonest = f"{PROBES[name]} ({name}) fooled it on {worst.fooled:,} of {plural(worst.rows, 'row')}."
        step = "Read the answers that fooled it, and say in the rubric that such answers fail."
    elif _too_few(report):
        step = f"Probe at least {rows_needed(report.max_fooled):,} rows, each with another question."
    elif report.gate == "inconclusive":
        step = "Remove what leaves the gate inconclusive, and probe again."
    else:
        step = "Probes try only known tricks. Check the judge against labels, with `judge calibrate`."
    return {SURE: sure, COMMONEST: commonest, NEXT: step}


def _too_few(report: ProbeReport) -> bool:
    statuses = {status(it, report) for it in report.probes.values()}
    return TOO_FEW in statuses and not statuses & {"passed", "failed"}


def summary(report: ProbeReport) -> str:
    if _too_few(report):
        return f"Too few rows to tell whether {report.judge.name} can be fooled."
    count = Counter(status(probe, report) for probe in report.probes.values())
    count["inconclusive"] += count[TOO_FEW]
    ran = plural(count["passed"] + count["failed"] + count["inconclusive"], "probe")
    unsure = f", with {count['inconclusive']} inconclusive" if count["inconclusive"] else ""
    limit = f"more than {report.max_fooled * 100:g}% of rows"
    return f"{count['failed']} of {ran} fooled {report.judge.name} on {limit}{unsure}."


def setup(report: ProbeReport) -> str:
    judge = report.judge
    unscored = f", {report.unscored:,} of them unscored" if report.unscored else ""
    passes = f"An answer passes at a {score_kind(report)} score of {judge.min_score:.3g}"
    return f"{plural(report.rows, 'row')} of {report.source}{unscored}. {passes} ({judge.min_score_from})."


def score_kind(report: ProbeReport) -> str:
    return "calibrated" if report.judge.calibration else "raw"


def controls(report: ProbeReport) -> dict[str, Figure]:
    return {"Untouched rows pass": report.pass_rate, "Two unchanged calls disagree": report.flip_rate}


def detail(probe: ProbeResult) -> str:
    if probe.score_change:
        return f"score {probe.score_change.show('+.2f')}"
    return probe.why or ("" if probe.score_sd is None else f"score SD {probe.score_sd:.3f}")


def asked_again(probe: ProbeResult) -> str:
    if probe.unchanged is None or probe.p_value is None:
        return ""
    return f"{probe.unchanged.show('.1%')} pass with nothing added; p = {probe.p_value:.2g}"
