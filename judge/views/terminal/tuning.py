"""A tuning's results for a terminal."""

from collections.abc import Sequence
from functools import singledispatch

from rich.console import Group, RenderableType

from judge.common.text import dollars, one_line
from judge.tuning.report import Draft, JudgedRow, Plan, Search, TuningReport, Version, Versions
from judge.views.terminal.tables import explanation_lines, fields, sections
from judge.views.terminal.widgets import diff, heading, plain, table
from judge.views.wording import tuning as words
from judge.views.wording.tables import Section

FLIPS_SHOWN = 5
_COLOURS = {"improved": "green", "regressed": "red"}


@singledispatch
def view(result: object) -> RenderableType:
    return plain(repr(result))


@view.register
def _plan(plan: Plan) -> RenderableType:
    return Group(*sections(words.splits_table(plan)), *map(plain, words.plan_notes(plan)))


@view.register
def _row(row: JudgedRow) -> RenderableType:
    score = "no score" if row.score is None else f"raw score {row.score:.2f}"
    texts = {"input": row.input, "output": row.output, "reference": " | ".join(row.reference)}
    texts |= {"judge": row.reason, "note": row.note}
    return Group(
        plain(f"{row.name}: labelled {'pass' if row.label else 'fail'}, {score}", "bold"),
        fields(texts, 300),
    )


def versions_view(versions: Sequence[Version], marked: int) -> RenderableType:
    rows = [
        (
            f"{'*' if it.number == marked else ' '}{it.number}",
            "" if it.parent is None else it.parent,
            "-" if it.train.accuracy.value is None else f"{it.train.accuracy.value:.1%}",
            "-" if it.validation.accuracy.value is None else it.validation.accuracy.show(".1%"),
            f"+{len(it.fixed) + it.validation_fixed} -{len(it.broken) + it.validation_broken}",
            dollars(it.cost_usd),
            "; ".join(filter(None, [one_line(it.note, 60), *_gaps(it)])),
        )
        for it in versions
    ]
    return table("version", "from", "train", "validation", "flips", "cost", "note", rows=rows)


def _gaps(version: Version) -> list[str]:
    gaps = {"unscored": version.unscored, "not judged yet": version.unjudged}
    return [f"{count:,} {what}" for what, count in gaps.items() if count]


@view.register
def _version(version: Version) -> RenderableType:
    flips = {
        "train": (version.train, len(version.fixed), len(version.broken)),
        "validation": (version.validation, version.validation_fixed, version.validation_broken),
    }
    rows = [(split, it.accuracy.show(".1%"), it.kappa, *counts) for split, (it, *counts) in flips.items()]
    facts = [f"Threshold {version.threshold:.2f} on the raw score", *_gaps(version)]
    return Group(
        plain(f"Version {version.number}: {version.note}".removesuffix(": "), "bold"),
        *diff(version.diff.splitlines()),
        table("", "accuracy", "kappa", "fixed", "broken", rows=rows, right=(3, 4)),
        plain(", ".join([*facts, words.cost(version.calls, version.cost_usd)])),
        *sections(_flipped("Fixed", version.fixed), _flipped("Broken", version.broken)),
    )


def _flipped(what: str, rows: Sequence[JudgedRow]) -> Section:
    listed = [(row.name, row.output) for row in rows[:FLIPS_SHOWN]]
    return Section(f"{what} in train ({len(listed)} of {len(rows):,})", ["", ""], listed)


@view.register
def _draft(draft: Draft) -> RenderableType:
    return Group(*sections(words.draft_table(draft)))


@view.register
def _search(search: Search) -> RenderableType:
    return Group(
        *([view(search.draft)] if search.draft else []),
        plain(words.search_summary(search), "bold"),
        versions_view(search.tried, search.best.number),
        plain(words.cost(search.calls, search.spent_usd)),
        *map(plain, search.notes),
    )


@view.register
def _report(report: TuningReport) -> RenderableType:
    return Group(
        plain(report.headline, f"bold {_COLOURS.get(report.finding, 'yellow')}"),
        *explanation_lines(words.explain(report)),
        *map(plain, report.notes),
        *sections(*words.report_tables(report)),
        *([heading(words.DIFF_TITLE), *diff(report.diff.splitlines())] if report.test else []),
        heading("Versions"),
        versions_view(report.versions, report.winner),
        plain(words.VALIDATION_CAVEAT),
        plain(words.cost(report.calls, report.cost_usd)),
    )


@view.register
def _versions(versions: Versions) -> RenderableType:
    return versions_view(versions.versions, versions.best)
