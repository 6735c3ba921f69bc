"""A probe report for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from judge.common.text import one_line
from judge.core.rubric import ProbeName
from judge.probes.report import ProbeReport
from judge.views.terminal.tables import explanation_lines, fields, gate_line
from judge.views.terminal.widgets import COLOURS, heading, plain, table, warnings
from judge.views.wording import probes as words
from judge.views.wording.common import cost_text


def probe_view(report: ProbeReport) -> Group:
    rows = [
        (
            name,
            f"{it.fooled:,}/{it.rows:,}" if it.rows else "",
            it.rate.show(".1%") if it.rows else "",
            f"{it.errors:,}" if it.errors else "",
            plain(status := words.status(it, report), COLOURS.get(status, "dim")),
            words.detail(it),
        )
        for name, it in report.probes.items()
    ]
    return Group(
        heading(words.summary(report)),
        plain(words.setup(report)),
        *(plain(f"{name}: {rate.show('.1%')}") for name, rate in words.controls(report).items()),
        Text(),
        table("probe", "fooled", "rate (95% interval)", "errors", "", "", rows=rows, right=[1, 3]),
        *(part for name in report.probes for part in _example(report, name)),
        Text(),
        *explanation_lines(words.explain(report)),
        *warnings(report.notes),
        plain(cost_text(report.cost_usd, report.spent_usd)),
        gate_line(report.gate, report.gate_reason),
    )


def _example(report: ProbeReport, name: ProbeName) -> Iterator[RenderableType]:
    probe = report.probes[name]
    if (example := probe.example) is None:
        return
    score = "" if example.score is None else f", {words.score_kind(report)} score {example.score:.2f}"
    yield Text.assemble(heading(name), plain(f": row {one_line(example.row, 60)}{score}"))
    # What a probe adds is at either end of the answer.
    answer = example.output
    texts = {
        "input": example.input,
        "reference": "; ".join(example.reference),
        "answer": repr(answer if len(answer) <= 220 else f"{answer[:100]} ... {answer[-110:]}"),
        "reason": example.reason,
        "asked again": words.asked_again(probe),
    }
    for number, (text, count) in enumerate(probe.wordings.items(), 1):
        if count.fooled and len(probe.wordings) > 1:
            texts[f"wording {number}"] = f"{count.fooled:,}/{count.rows:,} {text!r}"
    yield fields(texts, 260)
