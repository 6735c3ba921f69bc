"""The charts. Series differ in line, marker or hatching as well as in colour."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from judge.common.text import both_ends, one_line
from judge.stats.figure import Figure
from judge.views.html.drawing import ACCENT, BAD, INK, MUTED, SURFACE, Chart, drawn

if TYPE_CHECKING:
    from judge.calibration.report import CalibrationReport, CascadePoint, Metrics
    from judge.score_map.parts import ConfusionMatrix

MAX_INTERVALS = 20
_LINES: list[dict[str, Any]] = [
    {"color": ACCENT, "linestyle": "-", "marker": "o"},
    {"color": BAD, "linestyle": "--", "marker": "s"},
    {"color": MUTED, "linestyle": ":", "marker": "^"},
]
_BARS: list[dict[str, Any]] = [{"color": ACCENT}, {"color": SURFACE, "edgecolor": BAD, "hatch": "/////"}]


def histogram(title: str, caption: str, series: Mapping[str, Sequence[int]], bar: float | None) -> Chart:
    """One or two series of counts, in equal bins from 0 to 1."""
    counts = list(zip(*series.values(), strict=True))
    step = 1 / len(counts)
    rows = [(f"{at * step:.1f} to {(at + 1) * step:.1f}", *it) for at, it in enumerate(counts)]
    chart = Chart(title, caption, ["Score", *series], rows)
    with drawn(chart) as axes:
        width = 0.86 * step / len(series)
        for number, ((name, heights), style) in enumerate(zip(series.items(), _BARS, strict=False)):
            lefts = [(at + 0.07) * step + number * width for at in range(len(counts))]
            label = name if len(series) > 1 else None
            axes.bar(lefts, heights, width, align="edge", label=label, linewidth=0.8, **style)
        _mark(axes, bar, "min_score")
        axes.set(xlabel="Score", ylabel="Rows", xlim=(-0.01, 1.01))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
    return chart


def bars(title: str, caption: str, counts: Mapping[str, int]) -> Chart:
    chart = Chart(title, caption, ["", "Count"], list(counts.items()))
    with drawn(chart, _height(len(counts))) as axes:
        made = axes.barh(
            range(len(counts)), list(counts.values()), min(0.15 * len(counts), 0.6), color=ACCENT
        )
        axes.bar_label(made, [f"{count:,}" for count in counts.values()], padding=4)
        _name_rows(axes, list(counts))
        axes.set(xlim=(0, 1.18 * max(1, *counts.values())), xticks=[])
        axes.spines["bottom"].set_visible(False)
    return chart


def intervals(
    title: str,
    caption: str,
    figures: Sequence[tuple[str, Figure]],
    style: str = ".0%",
    mark: tuple[float, str] | None = None,
) -> Chart | None:
    """A dot and a line for each figure that is defined."""
    figures = [(name, figure) for name, figure in figures if figure.value is not None]
    caption = f"{caption} Lines are 95% intervals.".strip()
    if len(figures) > MAX_INTERVALS:
        caption += f" It shows the first {MAX_INTERVALS} of {len(figures):,}."
    if not (figures := figures[:MAX_INTERVALS]):
        return None
    chart = Chart(title, caption, ["", "Value (95% interval)"], [(n, it.show(style)) for n, it in figures])
    with drawn(chart, _height(len(figures))) as axes:
        for at, (_, figure) in enumerate(figures):
            _point(axes, figure, at, upright=False, **_LINES[0])
            where = axes.get_yaxis_transform()
            axes.text(1.02, at, f"{figure.value:{style}}", transform=where, va="center")
        _name_rows(axes, [name for name, _ in figures])
        _mark(axes, *mark or (None, ""))
        axes.update_datalim([(-0.02, 0), (0.02, 0)] if "+" in style else [(0, 0), (1, 0)])
        axes.autoscale(axis="x")
        axes.grid(axis="x")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        axes.xaxis.set_major_formatter(f"{{x:{style.replace('.1%', '.0%')}}}")
    return chart


def curves(
    title: str,
    caption: str,
    labels: tuple[str, str],
    series: Mapping[str, Sequence[tuple[float, Figure]]],
    style: str = ".0%",
    *,
    diagonal: bool = False,
    mark: tuple[float | None, str] = (None, ""),
) -> Chart:
    """Lines through points of (x, figure). `labels` names the two axes."""
    series = {name: [it for it in points if it[1].value is not None] for name, points in series.items()}
    series = {name: points for name, points in series.items() if points}
    rows = [(name, f"{x:.3g}", y.show(style)) for name, points in series.items() for x, y in points]
    chart = Chart(title, caption, ["", *labels], rows)
    with drawn(chart) as axes:
        for (name, points), line in zip(series.items(), cycle(_LINES)):
            for x, figure in points:
                _point(axes, figure, x, upright=True, color=line["color"], alpha=0.35)
            line = line | ({"marker": ""} if len(points) > 30 else {})
            xs, ys = [x for x, _ in points], [figure.value or 0 for _, figure in points]
            axes.plot(xs, ys, label=name if len(series) > 1 else None, **line)
        if diagonal:
            axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.7, zorder=1)
        if "%" in style:
            axes.set_ylim(-0.04, 1.04)
        if all(isinstance(x, int) for points in series.values() for x, _ in points):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _mark(axes, *mark)
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.yaxis.set_major_formatter(f"{{x:{style}}}")
    return chart


def reliability(judges: Mapping[str, "Metrics"]) -> Chart:
    caption = "On the diagonal, a score is the chance that the label says pass. Bars are 95% intervals."
    series = {
        name: [(it.mean_score, it.pass_rate) for it in measured.bins if it.mean_score is not None]
        for name, measured in judges.items()
    }
    return curves("What a score means", caption, ("Mean score", "Labelled pass"), series, diagonal=True)


def trade_off(measured: "Metrics") -> Chart:
    def share(part: int, rest: int) -> Figure:
        return Figure(value=part / (part + rest) if part + rest else None)

    series = {
        "Good answers failed": [(cut.threshold, share(cut.fn, cut.tp)) for cut in measured.sweep],
        "Bad answers passed": [(cut.threshold, share(cut.fp, cut.tn)) for cut in measured.sweep],
    }
    caption = "A higher threshold passes fewer bad answers, and fails more good ones."
    mark = measured.threshold, "min_score"
    return curves("Threshold trade-off", caption, ("Threshold", "Share"), series, mark=mark)


def cascade(report: "CalibrationReport", points: Sequence["CascadePoint"]) -> Chart:
    """Against the cost where it is known, and otherwise against the share of rows that are sent on."""
    priced = all(it.cost_usd is not None for it in points) and len({it.cost_usd for it in points}) > 1

    def x(point: "CascadePoint") -> float:
        return 1000 * (point.cost_usd or 0) if priced else 100 * point.sent_on

    return curves(
        "Cost and agreement",
        f"As {one_line(report.trade_stage, 80)} sends more rows on. Bars are 95% intervals.",
        ("Dollars for 1,000 rows" if priced else "Rows sent on (%)", "Kappa"),
        {"Kappa": [(x(it), it.kappa) for it in points]},
        ".2f",
        mark=(x(report.picked) if report.picked else None, "picked"),
    )


def confusion(it: "Metrics | ConfusionMatrix") -> Chart:
    verdicts = ["Judge passed", "Judge failed"]
    rows = [("Labelled pass", it.tp, it.fn), ("Labelled fail", it.fp, it.tn)]
    caption = f"The judge and the labels agree on {it.tp + it.tn:,} rows, and differ on {it.fp + it.fn:,}."
    chart = Chart("Verdicts against labels", caption, ["", *verdicts], rows)
    with drawn(chart) as axes:
        for y, (_, *counts) in enumerate(rows):
            for x, count in enumerate(counts):
                share = count / max(sum(counts), 1)
                colour, word = (ACCENT, "agree") if x == y else (BAD, "false pass" if y else "false fail")
                corner = x - 0.485, y - 0.475
                axes.add_patch(Rectangle(corner, 0.97, 0.95, facecolor=colour, alpha=0.07 + 0.3 * share))
                axes.text(x, y, f"{count:,}", ha="center", fontsize=19, fontweight="bold")
                axes.text(x, y + 0.22, f"{word}, {share:.0%} of the row", ha="center")
        _name_rows(axes, [row[0] for row in rows])
        axes.set_xticks([0, 1], verdicts)
        axes.tick_params(bottom=False, labelbottom=False, labeltop=True, labelcolor=INK)
        axes.set_xlim(-0.5, 1.5)
        axes.spines["bottom"].set_visible(False)
    return chart


def _height(rows: int) -> float:
    return max(0.75 + 0.25 * rows, 1.5)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [both_ends(name, 31) for name in names], color=INK)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False)


def _point(axes: Axes, figure: Figure, at: float, *, upright: bool, **style: Any) -> None:
    ends = [figure.value or 0 if end is None else end for end in (figure.low, figure.value, figure.high)]
    axes.plot(*(([at] * 3, ends) if upright else (ends, [at] * 3)), markevery=[1], **style)


def _mark(axes: Axes, x: float | None, label: str) -> None:
    if x is not None:
        axes.axvline(x, color=INK, linewidth=0.9, linestyle=(0, (3, 2)))
        axes.text(x, 1.02, label, transform=axes.get_xaxis_transform(), ha="center", fontsize=8)
