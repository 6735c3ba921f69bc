"""A summary for a CI job's page or a pull request. It stays far below GitHub's limit of 1 MiB."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from judge.common.text import harmless, one_line
from judge.reports.comparison import Comparison
from judge.reports.report import Report
from judge.views.wording import breakdown, card, chat
from judge.views.wording import comparison as words
from judge.views.wording import report as report_words
from judge.views.wording.common import COMMONEST, Explanation, cost_text, gate_text
from judge.views.wording.explanation import beside_the_rates
from judge.views.wording.retrieval import retrieval_table
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section

_PLAIN = re.compile(r"(?:[A-Za-z0-9 ,;%]|\.(?=\d))*")


def markdown(report: Report | None, comparison: Comparison | None) -> str:
    blocks = [] if report is None else list(_report(report))
    if comparison:
        blocks += _comparison(comparison, explained=report is None)
    return "\n\n".join(blocks) + "\n\n"


def _report(report: Report) -> Iterator[str]:
    about, summary = report.about, report.summary
    yield f"## {_code(about.name or about.source)}{f': {report.gate}' if report.gated else ''}"
    if report.gated:
        # With --every-slice the reason may name a user's values.
        text = gate_text(report.gate, summary.gate_reason)
        yield f"**{_code(text) if about.every_slice else text}**"
    facts = [text for text, _ in report_words.rate_lines(report, _code)]
    facts += [f"{_code(name)}: {report_words.judge_text(report, name)}" for name in summary.judges]
    facts += _explanation(beside_the_rates(report))
    facts += [cost_text(summary.cost_usd, summary.spent_usd, summary.reused)] if summary.judges else []
    facts += [chat.simulated_text(summary.simulated_users)] if summary.simulated_users else []
    yield _bullets([*facts, *map(_code, summary.notes)])

    scenarios = sorted(summary.scenarios, key=lambda it: it.status == "passed")
    if rows := [[*map(_code, row[:2]), *row[2:]] for row in card.rows(scenarios)]:
        yield _table(card.HEADERS, rows)
    yield from _sections([retrieval_table(report), *breakdown.report_tables(summary)])
    lowest = report.saved.lowest(card.MAX_EXPLAINED) if about.kind == "score" else []
    rows_failed = ((it.name, report_words.why_lines(it)) for it in lowest)
    yield from _failures([*card.failures(scenarios), *rows_failed])


def _comparison(comparison: Comparison, explained: bool) -> Iterator[str]:
    yield f"## Comparison: {comparison.gate}"
    reason = comparison.gate_reason[:1].upper() + comparison.gate_reason[1:]
    # The reason may name a judge, a check or a scenario.
    yield f"**{reason if _PLAIN.fullmatch(reason) else _code(reason)}.** {words.noise_text(comparison)}"
    old, new = (_code(words.version_text(it)) for it in (comparison.old_version, comparison.new_version))
    warnings = [f"**Warning**: {_code(it)}" for it in comparison.warnings[: card.MAX_EXPLAINED]]
    explanation = _explanation(words.explain(comparison))
    yield _bullets([f"Old: {old}", f"New: {new}", words.counts_text(comparison), *warnings, *explanation])
    headers, changes = words.change_table(comparison, name_width=400)
    if changes:
        yield _table(headers, [[label, _code(name), *cells] for label, name, *cells in changes])
    if measures := [[_code(name), *cells] for _, (name, *cells) in words.measure_rows(comparison)]:
        yield f"### {words.MEASURES_TITLE}\n\n{_table(words.MEASURE_HEADERS, measures)}"
    yield from _sections(breakdown.change_tables(comparison))
    if explained:
        yield from _failures(words.failures(comparison))
    for title, lines in words.diffs(comparison):
        text = harmless("\n".join(line[:1000] for line in lines))
        fence = _fence(text, at_least=3)
        yield f"### {title}\n\n{fence}diff\n{text}\n{fence}"


def _explanation(sentences: Explanation) -> list[str]:
    """Of those that a summary shows, only the commonest failure can hold a user's text."""
    return [f"{title}: {_code(it) if title == COMMONEST else it}" for title, it in sentences.items() if it]


def _sections(tables: Iterable[Section]) -> Iterator[str]:
    for it in tables:
        if it.rows:
            yield f"### {_quoted(it.title)}"
            yield _table(list(map(_quoted, it.headers)), [list(map(_cell, row)) for row in it.rows])
            yield from [_quoted(it.note)] if it.note else []


def _cell(cell: Cell) -> str:
    if isinstance(cell, FigureCell):
        return "-" if cell.figure is None or cell.figure.value is None else cell.figure.show(cell.style)
    if isinstance(cell, BadgeCell):
        return cell.text and f"**{cell.text}**"
    return f"{cell:,}" if isinstance(cell, int) else _quoted(cell)


def _quoted(text: str) -> str:
    return text if _PLAIN.fullmatch(text.removesuffix(".")) else _code(text)


def _failures(failing: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
    for name, failures in islice((item for item in failing if item[1]), card.MAX_EXPLAINED):
        yield f"{_code(name)}\n\n{_bullets(map(_code, failures[: words.MAX_FAILURES]))}"


def _code(text: str) -> str:
    """Users' text as a code span, in which nothing is markup, a link or a mention."""
    line = one_line(text, 400)
    fence, gap = _fence(line, at_least=1), " " * ("`" in line)
    return line and f"{fence}{gap}{line}{gap}{fence}"


def _fence(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    shown = [headers, ["---"] * len(headers), *rows[: card.MAX_LINES]]
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in shown]
    more = f"\n\nAnd {len(rows) - card.MAX_LINES:,} more." if len(rows) > card.MAX_LINES else ""
    return "\n".join(f"| {line} |" for line in lines) + more
