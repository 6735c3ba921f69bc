"""Reports and their rows, for a terminal."""

import json
from collections.abc import Iterator, Sequence
from math import ceil

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from judge.common.text import dollars, one_line
from judge.core.result import Result
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence
from judge.evidence.task import task_text
from judge.reports.breakdown import Breakdown
from judge.reports.report import Report
from judge.store.calls import SavedCall
from judge.views.terminal.card import card_view, failures_view
from judge.views.terminal.chat import chat_view, failed_chats_view
from judge.views.terminal.tables import explanation_lines, gate_line, sections
from judge.views.terminal.widgets import COLOURS, heading, labelled, plain, table
from judge.views.wording import breakdown, card, explanation
from judge.views.wording import chat as chat_words
from judge.views.wording import report as words
from judge.views.wording.common import cost_text
from judge.views.wording.retrieval import retrieval_table

LOWEST_SHOWN = 5
BAR_WIDTH = 30


def about_view(report: Report) -> Table:
    about = report.about
    judges = [("judge", f"{it.name}, on {it.model} ({it.fingerprint})") for it in about.judges]
    notes = [("", note) for note in about.notes]
    return labelled([*words.facts(report).items(), ("instructions", about.instructions), *judges, *notes])


def report_view(report: Report) -> Group:
    summary, is_suite = report.summary, report.about.kind == "run"
    counts, *rates = (plain(text, style) for text, style in words.rate_lines(report))
    for status, colour in COLOURS.items():
        counts.highlight_regex(rf"\b[1-9][\d,]* {status}", colour)
    parts = [card_view(summary.scenarios), *failures_view(card.failures(summary.scenarios))]
    parts += failed_chats_view(report)
    parts += [Text(), counts, *rates]
    for name, judge in summary.judges.items():
        parts.append(Text.assemble(heading(name), plain(f": {words.judge_text(report, name)}")))
        parts += [plain(f"  {line}") for line in words.judge_details(judge)]
        if words.needs_histogram(judge) and not is_suite:
            parts.append(_histogram(words.histogram(judge)))
    parts += sections(retrieval_table(report))
    parts += sections(*breakdown.report_tables(summary))
    if not is_suite and (lowest := report.saved.lowest(LOWEST_SHOWN)):
        parts += [heading("Lowest rows"), *rows_view(lowest)]
    parts += [Text(), *explanation_lines(explanation.beside_the_rates(report))]
    parts += [plain(note, "yellow") for note in summary.notes if note not in report.about.notes]
    if summary.judges:
        parts.append(plain(cost_text(summary.cost_usd, summary.spent_usd, summary.reused)))
    if summary.simulated_users:
        parts.append(plain(chat_words.simulated_text(summary.simulated_users)))
    if report.gated:
        parts.append(gate_line(report.gate, summary.gate_reason))
    return Group(*parts)


def breakdown_view(found: Breakdown) -> Group:
    return Group(*sections(breakdown.slices_table(found)))


def _histogram(counts: dict[str, int]) -> Padding:
    unit = max(counts.values()) / BAR_WIDTH
    rows = [(span, f"{n:,}", Text("#" * ceil(n / unit), "cyan")) for span, n in counts.items()]
    return Padding.indent(table("", "", "", rows=rows, right=[1]), 2)


def rows_view(results: Sequence[Result]) -> Iterator[RenderableType]:
    for result in results:
        # A low score is in the first line, and the judge's reason says more than the failure does.
        judged = {name: verdict for name, verdict in result.verdicts.items() if verdict.score is not None}
        name, status = plain(one_line(result.name, 60), "bold"), plain(result.status, COLOURS[result.status])
        whose = {judge: f"{one_line(judge, 40)} " * (len(judged) > 1) for judge in judged}
        scores = (f", {whose[judge]}{words.score_text(it)}" for judge, it in judged.items())
        yield Text.assemble("  ", name, " ", status, *scores)
        lines, output = [("input", one_line(task_text(result.case), 100))], result.run.output
        lines += [("answer", repr(one_line(output, 240) or output))] if output or not result.retrieval else []
        lines += [("reason" if len(judged) == 1 else name, it.reason) for name, it in judged.items()]
        lines += [("why", failure) for failure in result.failures if failure.partition(":")[0] not in judged]
        yield Padding.indent(labelled((label, one_line(text, 240)) for label, text in lines), 4)


def result_view(result: Result, calls: Sequence[SavedCall]) -> Group:
    """Everything that is known of one row."""
    evidence = Evidence.of(result.case, result.run)
    which = f", wording {result.wording + 1}, repeat {result.repeat + 1}"
    title = heading(result.name + (which if result.wording or result.repeat else ""))
    facts = [
        ("input", evidence.input),
        *(("reference", text) for text in evidence.reference),
        *(("context", text) for text in evidence.context),
        ("output", evidence.output or "(empty)"),
        *(("step", text) for text in evidence.steps or ()),
        *(("log", text) for text in evidence.log or ()),
        *(("failure", text) for text in result.failures),
        ("traceback", result.run.traceback),
    ]
    if chat := list(chat_view(result)):
        in_chat = {"input", "output", "log" if result.run.turns else ""}
        in_chat |= {"step"} if any(turn.steps for turn in chat_words.chat_of(result)) else set()
        facts = [fact for fact in facts if fact[0] not in in_chat]
    status = plain(result.status, COLOURS[result.status])
    parts: list[RenderableType] = [Text.assemble(title, " ", status), *chat, labelled(facts)]
    for name, verdict in result.verdicts.items():
        parts += _verdict(name, verdict)
    for call in calls:
        parts += _call(call)
    return Group(*parts)


def _verdict(name: str, verdict: Verdict) -> Iterator[RenderableType]:
    stage = f", answered by {verdict.stage}" if verdict.stage else ""
    yield heading(f"{name}: {words.score_text(verdict)}{stage}")
    yield plain(verdict.reason)
    grades = [
        (criterion, "-" if grade.score is None else f"{grade.score:.2f}", grade.reason)
        for criterion, grade in verdict.criteria.items()
    ]
    if grades:
        yield Padding.indent(table("", "", "", rows=grades), 2)
    for number, member in enumerate(verdict.members, 1):
        yield Padding.indent(Group(*_verdict(member.judge or f"member {number}", member)), 2)


def _call(call: SavedCall) -> Iterator[RenderableType]:
    yield heading(f"Call to {call.model}")
    rows = [(str(message.get("role")), message.get("content")) for message in call.messages]
    for number, attempt in enumerate(call.attempts, 1):
        reply = attempt.reply or {}
        tokens = f"{attempt.usage.input_tokens:,} tokens in, {attempt.usage.output_tokens:,} out"
        tool_calls = reply.get("tool_calls") and json.dumps(reply["tool_calls"])
        usage = None if attempt.reply is None else f"{tokens}, cost {dollars(attempt.cost_usd)}"
        lines = [reply.get("text"), tool_calls, attempt.error, usage]
        rows.append((f"attempt {number}", "\n".join(filter(None, lines))))
    yield labelled(rows)
