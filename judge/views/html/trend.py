"""The charts of a rate over time: within a watch, and across a job's reports."""

from collections.abc import Callable
from itertools import accumulate
from math import ceil

from matplotlib.ticker import MaxNLocator, PercentFormatter

from judge.reports.history import History
from judge.stats.figure import Figure
from judge.stats.rates import wilson
from judge.views.html.drawing import ACCENT, BAD, INK, Chart, drawn
from judge.views.wording.history import CHANGED
from judge.watching.report import WatchReport
from judge.watching.state import TrendPoint

MOST_POINTS = 40
_MAX_TICKS = 12


def pass_rate(report: WatchReport) -> Chart | None:
    def rate(point: TrendPoint) -> Figure:
        return wilson(point.passed, point.rows - point.unscored)

    alarms = [it.row for it in report.alarms if it.kind in ("pass_rate", "forbidden")]
    return _trend(report, "Pass rate", rate, report.alarm_bar, alarms)


def unscored(report: WatchReport) -> Chart | None:
    if not report.unscored:
        return None
    alarms = [it.row for it in report.alarms if it.kind == "unscored"]
    return _trend(report, "Unscored rows", lambda it: wilson(it.unscored, it.rows), None, alarms)


def _trend(
    report: WatchReport,
    title: str,
    share: Callable[[TrendPoint], Figure],
    bar: float | None,
    alarms: list[int],
) -> Chart | None:
    trend = report.trend
    points = trend.merged(ceil(len(trend.points) / MOST_POINTS) or 1)
    ends = list(accumulate((point.rows for point in points), initial=trend.rows_before))[1:]
    shown = [
        (end, it, share(it)) for end, it in zip(ends, points, strict=True) if share(it).value is not None
    ]
    if not shown:
        return None
    caption = (
        f"From {_minute(points[0].time)} to {_minute(report.trend.latest)} UTC. Each point is "
        f"{points[0].rows:,} rows, and the band is its 95% interval. One point may stray by chance."
    )
    rows = [(f"{end - it.rows + 1:,} to {end:,}", _minute(it.time), y.show(".1%")) for end, it, y in shown]
    chart = Chart(title, caption, ["Rows", "From", title], rows)
    xs, figures = [end - it.rows / 2 for end, it, _ in shown], [figure for _, _, figure in shown]
    with drawn(chart) as axes:
        lows, highs = [it.low or 0 for it in figures], [it.high or 0 for it in figures]
        axes.fill_between(xs, lows, highs, color=ACCENT, alpha=0.15, linewidth=0)
        axes.plot(xs, [it.value or 0 for it in figures], color=ACCENT, marker="o", markersize=3)
        if bar is not None:
            axes.axhline(bar, color=INK, linewidth=0.9, linestyle=(0, (3, 2)), label=f"bar, {bar * 100:.3g}%")
        if alarms := [row for row in alarms if row > trend.rows_before]:
            where = axes.get_xaxis_transform()
            axes.plot(
                alarms, [0.03] * len(alarms), "^", color=BAD, transform=where, clip_on=False, label="alarm"
            )
        low, high = axes.get_ylim()
        axes.set(xlabel="Rows scored", xlim=(trend.rows_before, ends[-1]))
        axes.set_ylim(max(low - (high - low) / 10, -0.02), min(high, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value * 100:.4g}%")
    return chart


def _minute(time: str) -> str:
    return time[:16].replace("T", " ")


def history(found: History) -> Chart:
    points = found.reports
    rows = [(it.report, it.pass_rate.show(".1%"), CHANGED if it.changes else "") for it in points]
    caption = "Bars are 95% intervals. The line breaks where the judge, its rubric or its threshold changed."
    chart = Chart("Pass rate by report", caption, ["Report", "Pass rate", "Change"], rows)
    with drawn(chart) as axes:
        line: list[tuple[float, float]] = []
        label = CHANGED
        for at, point in enumerate(points):
            rate = point.pass_rate
            if point.changes:
                axes.axvline(at - 0.5, color=INK, linewidth=0.9, linestyle=(0, (3, 2)), label=label)
                label = ""
            if point.changes or rate.value is None:
                line.append((at - 0.5, float("nan")))
            if rate.value is not None:
                line.append((at, rate.value))
            if rate.low is not None and rate.high is not None:
                axes.plot([at, at], [rate.low, rate.high], color=ACCENT, alpha=0.4)
        axes.plot([x for x, _ in line], [y for _, y in line], color=ACCENT, marker="o", clip_on=False)
        ticks = range(0, len(points), -(-len(points) // _MAX_TICKS))
        axes.set_xticks(ticks, [points[at].report for at in ticks])
        axes.set(xlabel="Report", xlim=(-0.7, len(points) - 0.3))
        axes.set_ylim(max(axes.get_ylim()[0], 0), 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return chart
