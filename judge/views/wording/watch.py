"""The sentences of a watch's report."""

import shlex

from judge.common.text import plural
from judge.views.wording.tables import Cell, FigureCell, Section
from judge.watching.report import WatchReport
from judge.watching.state import Alarm

ALARM_NAMES = {
    "pass_rate": "pass rate",
    "forbidden": "forbidden action",
    "unscored": "unscored rows",
    "quiet": "no traffic",
}


def summary(report: WatchReport) -> str:
    decided = report.rows - report.unscored
    if not decided:
        return f"{plural(report.rows, 'row')}, and none has a score." if report.rows else "No rows yet."
    return f"{report.passed:,} of {plural(decided, 'row')} passed: {report.pass_rate.show('.1%')}."


def verdict(report: WatchReport) -> tuple[str, str]:
    """A word or two, and the reason."""
    if report.rollout:
        return report.rollout.capitalize(), report.outcome_reason
    word = {"passed": "OK", "failed": "Alarm", "inconclusive": "Inconclusive"}[report.outcome]
    return word, f"{report.outcome_reason}."


def not_counted(report: WatchReport) -> list[str]:
    """Everything that came and is not in the pass rate, or did not go out."""
    ungraded = report.waiting - report.waiting_for_judge
    counts = {
        "Unscored rows": report.unscored,
        "Rows that got only the checks, because a spending cap was reached": report.over_cap,
        "Rows that were not sampled, and got only the checks": report.not_sampled,
        "Rows that wait for the judge's provider, and are graded when it answers": report.waiting_for_judge,
        "Still to be graded (a trace with no root span waits until --max-wait is over)": ungraded,
        "Bad records, which were skipped": report.bad_records,
        "Rows and traces that came again after they were graded, and count once": report.repeated,
        "Traces with no span to grade": report.other_traces,
        "Requests that were told to try later, because the backlog was full": report.refused_requests,
        "Bytes of files that were removed before they were read": report.unread_bytes,
        "Scores and alarms that could not be sent, and were dropped": report.dropped_messages,
        **{
            f"Messages for --{name} that the next run will send": count
            for name, count in report.unsent.items()
        },
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def versions(report: WatchReport) -> Section:
    rows: list[list[Cell]] = [
        [name, it.rows, FigureCell(it.pass_rate, ".1%")] for name, it in report.versions.items()
    ]
    return Section("Versions", ["version", "rows", "pass rate"], rows)


def some_alarms(report: WatchReport, most: int) -> list[Alarm]:
    """Of each kind, the first and the latest few."""
    by_kind = ([it for it in report.alarms if it.kind == kind] for kind in ALARM_NAMES)
    chosen = [it for some in by_kind for it in (*some[:1], *some[1:][1 - most :])]
    return sorted(chosen, key=lambda alarm: alarm.row)


def alarms_title(report: WatchReport, shown: int) -> str:
    title = plural(report.alarm_count, "alarm")
    return title if shown >= report.alarm_count else f"{title}, of which {shown:,} are shown"


def command(report: WatchReport, name: str, row: str | None = None) -> str:
    """One that opens the failing rows, or one of them."""
    store = ["--store", report.store] if report.store not in (None, ".judge/judge.db") else []
    named = [] if row is None else ["--", row] if row.startswith("-") else [row]
    return shlex.join(["judge", name, report.failing_report, *map(str, store), *named])
