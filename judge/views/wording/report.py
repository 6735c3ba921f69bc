"""What a report of scores or of a suite says."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

from judge.common.text import dollars, one_line, plural
from judge.core.result import Result, Status
from judge.core.verdict import Verdict
from judge.evidence.task import task_text
from judge.reports.corrected import Corrected
from judge.reports.report import Report
from judge.reports.score_kinds import is_calibrated
from judge.reports.score_kinds import score_kind as score_kind
from judge.reports.summary import BINS, JudgeSummary, Summary

LIST_HEADERS = ("id", "when", "name", "source", "judges", "passed", "cost")


def list_row(report: Report) -> list[str]:
    about = report.about
    names = [about.name or "", Path(about.source).name, ", ".join(judge.name for judge in about.judges)]
    cells = [report.id, f"{about.created.astimezone():%Y-%m-%d %H:%M}", *(one_line(it, 24) for it in names)]
    if not report.finished:
        return [*cells, "stopped", ""]
    if about.watched and report.saved.heading()[1] is None:
        rows, passed, cost = report.saved.totals()  # working out a summary would read every result
    else:
        rows, passed, cost = len(report), report.summary.passed, report.summary.cost_usd
    return [*cells, f"{rows:,} pairs" if about.kind == "pairwise" else f"{passed:,}/{rows:,}", dollars(cost)]


def noun(report: Report) -> str:
    return "run" if report.about.kind == "run" else "row"


def facts(report: Report) -> dict[str, str | None]:
    about = report.about
    repeats = f"{about.repeats:,} of each wording, of which {about.min_repeat_rate * 100:g}% must pass"
    return {
        "report": ", ".join(filter(None, [report.id, about.name])),
        "made": f"{about.created.astimezone():%Y-%m-%d %H:%M %Z} from {about.source}",
        "note": about.note,
        "commit": about.commit,
        "agent": about.agent,
        "tools": ", ".join(about.tool_names),
        "repeats": repeats if about.repeats > 1 else None,
        "columns": about.layout and about.layout.removeprefix("Columns: "),
    }


def counts(summary: Summary) -> dict[str, int]:
    return {status: getattr(summary, status) for status in get_args(Status)}


def causes_text(causes: Mapping[str, str]) -> str:
    """One row's causes, each as its details if it has any."""
    return " · ".join(example or name for name, example in causes.items())


def other_runs_text(runs: Sequence[Result], shown: int) -> str:
    tally = Counter(it.status for it in runs)
    statuses = ", ".join(f"{count:,} {status}" for status, count in sorted(tally.items()))
    return f"\nShowing {shown:,} of {plural(len(runs), 'run')} ({statuses}). --only STATUS lists those runs."


def why_lines(result: Result) -> list[str]:
    """For a reader who has only an id: the failures, each with its judge's reason, and then the row."""
    lines = []
    for failure in result.failures:
        verdict = result.verdicts.get(failure.partition(": ")[0])
        reason = "" if verdict is None else verdict.reason
        lines.append(failure if reason in failure else f"{failure}. {one_line(reason, 300)}")
    texts = {"input": task_text(result.case), "answer": result.run.output}
    return lines and [*lines, *(f"{label}: {one_line(it, 300)}" for label, it in texts.items() if it.strip())]


def unfinished_text(report: Report) -> str:
    return f"The job did not finish: it set out to grade {report.about.planned:,}."


def rate_lines(report: Report, quote: Callable[[str], str] = str) -> Iterator[tuple[str, str]]:
    """Each line with its terminal style. `quote` is applied to text that may hold a user's own."""
    summary = report.summary
    by_status = ", ".join(f"{count:,} {status}" for status, count in counts(summary).items())
    yield f"{plural(summary.rows, noun(report))}: {by_status}", ""
    if not report.finished:
        yield unfinished_text(report), "yellow"
    interval = ", 95% interval" if summary.pass_rate.low is not None else ""
    left_out = f"; leaves out the {summary.unscored:,} unscored" if summary.unscored else ""
    yield (f"Pass rate {summary.pass_rate.show('.1%')}{interval}{left_out}", "bold")
    if corrected := summary.corrected:
        yield (f"Corrected pass rate {corrected.rate.show('.1%')}", "bold")
        yield quote(correction_text(corrected)), ""
        yield from ((quote(warning), "yellow") for warning in corrected.warnings)
    if len(summary.pass_k) > 1:
        k = max(summary.pass_k)
        yield f"pass^{k} {summary.pass_k[k].show('.1%')}: the chance that {k} tries of a task all pass", ""
    if summary.split:
        command = quote(f"judge show {report.id} --only split")
        yield f"Members disagree on {plural(summary.split, 'row')}. To list them: {command}", ""


def correction_text(corrected: Corrected) -> str:
    whose = "the calibration's" if corrected.design == "calibration" else "your"
    text = (
        f"Corrected with {whose} {plural(corrected.labels, 'label')}. It assumes that {corrected.assumption}."
    )
    if corrected.sure_fails:
        text += f" Incomplete rows and failed checks always count as fails: {corrected.sure_fails:,}."
    if corrected.labels and (it := corrected.counts):
        text += (
            f" The judge failed {it.fn:,} of the {it.tp + it.fn:,} answers labelled good, "
            f"and passed {it.fp:,} of the {it.tn + it.fp:,} labelled bad."
        )
    return text


def judge_text(report: Report, name: str) -> str:
    judge = report.summary.judges[name]
    parts = [f"{judge.scored:,} scored", *(f"{n:,} unscored ({why})" for why, n in judge.unscored.items())]
    if judge.mean_score is not None:
        parts.append(f"mean {score_kind(report, name)} score {judge.mean_score:.2f}")
    threshold = (
        "" if judge.min_score is None else f"; min_score {judge.min_score:.3g} ({judge.min_score_from})"
    )
    return ", ".join(parts) + threshold


def score_text(verdict: Verdict) -> str:
    if verdict.score is None:
        return f"no score ({verdict.error})"
    if is_calibrated(verdict):
        return f"calibrated score {verdict.score:.2f} (raw {verdict.raw_score:.2f})"
    return f"raw score {verdict.score:.2f}"


def judge_details(judge: JudgeSummary) -> Iterator[str]:
    if judge.stages:
        yield f"Answered by: {', '.join(f'{stage} {n:,}' for stage, n in sorted(judge.stages.items()))}."
    if judge.mean_spread is not None:
        yield f"Its highest and lowest scores for a row are {judge.mean_spread:.2f} apart on average."
    if judge.scored and not needs_histogram(judge):
        yield f"Scores: {' and '.join(f'{n:,} at {span}' for span, n in histogram(judge).items() if n)}."


def needs_histogram(judge: JudgeSummary) -> bool:
    """A yes/no score fills two bins at most, which one sentence can say."""
    return sum(map(bool, judge.histogram)) > 2


def histogram(judge: JudgeSummary) -> dict[str, int]:
    return {f"{at / BINS:.1f}-{(at + 1) / BINS:.1f}": count for at, count in enumerate(judge.histogram)}
