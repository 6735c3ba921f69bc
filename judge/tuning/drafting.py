"""Groups labellers' notes into themes, and turns the themes into criteria."""

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple

from judge.common.errors import InputError
from judge.common.text import one_line, plural
from judge.core.rubric import Criterion, Rubric
from judge.evidence.excerpt import cut
from judge.judging.embedded import embeddings
from judge.judging.prompt import fenced
from judge.store.shown import record_shown
from judge.themes.grouping import group_items
from judge.themes.items import Item
from judge.tuning.edits import with_criteria
from judge.tuning.report import Draft, NotedRow
from judge.tuning.session import TuningSession
from judge.tuning.splits import SplitRow
from judge.tuning.step import TuningStep
from judge.tuning.writer import Writer

MAX_THEMES = 8
MAX_NOTE_CHARS = 500
MAX_PROMPT_CHARS = 100_000
"""The limit on notes in the writer's prompt. Over it, each theme gives only its most typical notes."""
SIMILAR = 0.25
"""The least similarity at which a note is linked to a question."""
OVERALL = Criterion(name="good answer", question="Does the answer do what was asked?")


class NoteTheme(NamedTuple):
    name: str
    rows: list[SplitRow]
    """All with the same label, the most typical first."""


def require_notes(session: TuningSession, all_notes: bool) -> None:
    rows = session.rows.non_test + session.rows.test * all_notes
    if not any(row.note.strip() and not row.label for row in rows):
        raise InputError(
            "No failed row outside the test has a note, and it takes a writer to draft from the rows alone. "
            "Say why some answers fail, in `judge review` or a `note` column, or give --writer MODEL."
        )


async def draft_rubric(step: TuningStep, writer: Writer | None, all_notes: bool) -> Draft:
    """Test rows' notes are left out unless `all_notes`, which marks those rows as shown."""
    session = step.session
    noted, held = (
        [row for row in rows if row.note.strip()] for rows in (session.rows.non_test, session.rows.test)
    )
    if writer is None:
        require_notes(session, all_notes)
    if all_notes:
        record_shown(session.store, [row.key for row in held])
        noted, held = noted + held, []
    themes = await asyncio.to_thread(_themes, noted, session.seed)
    notes, written = [], None
    if writer:
        listed, left_out = _listed(themes)
        notes += [f"Notes that did not fit in the writer's prompt: {left_out:,}."] * bool(left_out)
        written = await writer.draft(step.job, listed)
    if written:
        rubric, named = written
        behind = await asyncio.to_thread(_rows_behind, rubric, named, themes)
    else:
        rubric, behind = _from_themes(session.start, themes)
        if writer:
            notes += [*writer.notes(), "Instead, each theme is a criterion as it stands."]
    if held:
        notes.append(
            f"{plural(len(held), 'note')} on test rows stayed unread, so that those rows can prove it."
        )
    placed = {row.position for rows in behind.values() for row in rows}
    return Draft(
        rubric=rubric,
        writer=writer.model.name if writer and written else None,
        read=len(noted),
        held_back=len(held),
        behind={name: list(map(_shown, rows)) for name, rows in behind.items()},
        unplaced=[_shown(row) for row in noted if row.position not in placed],
        notes=notes,
    )


def _themes(noted: Sequence[SplitRow], seed: int) -> list[NoteTheme]:
    """The themes of failed rows first, commonest first. A note like no other is its own theme."""
    themes = []
    for label in (False, True):
        rows = [row for row in noted if row.label == label]
        groups = group_items([Item(row.note[:MAX_NOTE_CHARS]) for row in rows], MAX_THEMES, seed)
        themes += [NoteTheme(group.name, [rows[at] for at in group.members]) for group in groups]
        grouped = {at for group in groups for at in group.members}
        alone: dict[str, list[SplitRow]] = {}
        for row in (row for at, row in enumerate(rows) if at not in grouped):
            alone.setdefault(one_line(row.note, 80), []).append(row)
        themes += map(NoteTheme, alone, alone.values())
    return themes


def _listed(themes: Sequence[NoteTheme]) -> tuple[str, int]:
    """The themes with their notes, for the writer, and how many notes there was no room for."""
    texts = [list(dict.fromkeys(one_line(row.note, MAX_NOTE_CHARS) for row in it.rows)) for it in themes]
    by_turn = sorted((turn, at) for at, each in enumerate(texts) for turn in range(len(each)))
    kept: dict[int, list[str]] = {}
    room = MAX_PROMPT_CHARS
    for turn, at in by_turn:
        if (room := room - len(texts[at][turn])) >= 0:
            kept.setdefault(at, []).append(texts[at][turn])
    parts = [
        f"Theme {at + 1}, on {plural(len(themes[at].rows), 'answer')} labelled "
        f"{'pass' if themes[at].rows[0].label else 'fail'}:\n" + fenced("notes", "\n".join(notes))
        for at, notes in sorted(kept.items())
    ]
    return "\n\n".join(parts), len(by_turn) - sum(map(len, kept.values()))


def _from_themes(start: Rubric, themes: Sequence[NoteTheme]) -> tuple[Rubric, dict[str, list[SplitRow]]]:
    """Adds a penalty for each fault. Each outweighs all positive weights, so one fault fails an answer."""
    criteria = list(start.criteria or [OVERALL])
    earned = sum(max(it.weight, 0) for it in criteria)
    behind = {criteria[0].name: [row for it in themes for row in it.rows if row.label]}
    for theme in [it for it in themes if not it.rows[0].label][:MAX_THEMES]:
        stem = " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", theme.name.casefold()))[:5])[:50]
        taken = {it.name for it in criteria}
        name = stem if stem and stem not in taken else f"{stem or 'fault'} {len(criteria) + 1}"
        question = f"Does the answer have this fault: {theme.name.rstrip('.?!')}?"
        criteria.append(Criterion(name=name, question=question, weight=-earned))
        behind[name] = theme.rows
    return with_criteria(start, criteria), behind


def _rows_behind(
    rubric: Rubric, named: dict[str, list[int]], themes: Sequence[NoteTheme]
) -> dict[str, list[SplitRow]]:
    """The rows behind each criterion: by the themes that the writer named, or else by similarity."""
    if themes and rubric.criteria and not any(named.values()):
        embed = embeddings.load().embed
        asked = embed([f"{it.name}. {it.question}" for it in rubric.criteria])
        named = {}
        for number, theme in enumerate(themes, 1):
            alike = (embed([row.note[:MAX_NOTE_CHARS] for row in theme.rows[:20]]) @ asked.T).mean(axis=0)
            if alike.max() >= SIMILAR:
                named.setdefault(rubric.criteria[int(alike.argmax())].name, []).append(number)
    return {
        it.name: [
            row
            for number, theme in enumerate(themes, 1)
            if number in named.get(it.name, ())
            for row in theme.rows
        ]
        for it in rubric.criteria
    }


def _shown(row: SplitRow) -> NotedRow:
    return NotedRow(name=row.case.name, position=row.position, label=row.label, note=cut(row.note))
