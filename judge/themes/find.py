"""Finds the themes of a report's failures, or of a list of texts."""

import asyncio
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

from judge.common.errors import InputError
from judge.common.sync import blocking
from judge.common.text import plural
from judge.dispatch.spend import require_price
from judge.jobs.job import Job
from judge.jobs.options import ThemeOptions, checked
from judge.models.base import Model, Price
from judge.models.choose import Route, choose_model, is_local
from judge.reports.report import Report
from judge.running.dataset import chosen_positions
from judge.themes.from_report import MAX_CHARACTERS, Failure, Failures
from judge.themes.items import OTHER, Group, Item
from judge.themes.naming import Namer
from judge.themes.report import EXAMPLES, Theme, ThemeExample, Themes, tag_of

DEFAULT_THEMES = 12


async def afind_themes(
    source: Report | Iterable[str],
    model: str | Model | None = None,
    *,
    api_base: str | None = None,
    api_key: str | None = None,
    via: Route = "auto",
    timeout: float | None = None,
    price: Price | None = None,
    **options: Unpack[ThemeOptions],
) -> Themes:
    """Groups a report's failures, or any texts such as reviewers' notes, by what went wrong.

    With no `model`, or `local`, it needs no key. A chat model names the themes and assigns each row, which
    takes one call and then one for each failure.
    """
    from judge.themes.grouping import group_items  # it imports numpy and scipy

    options = checked(ThemeOptions, options)
    chosen = model or os.environ.get("JUDGE_MODEL") or "local"
    writer = None
    if not is_local(chosen) or api_base or api_key:
        writer = choose_model(
            chosen, api_base=api_base, api_key=api_key, via=via, timeout=timeout, price=price
        )
        if options.get("max_cost_usd") is not None:
            require_price(writer)
    failures, notes = _read(source)
    seed = options.get("seed", 0)
    drawn = chosen_positions(len(failures), {"sample": options.get("sample"), "seed": seed})
    if drawn is not None:
        notes.append(f"Only a sample of {len(drawn):,} of {len(failures):,} failures.")
        failures = [failures[at] for at in sorted(drawn)]
    items, most = [it.item for it in failures], options.get("max_themes") or DEFAULT_THEMES
    groups = await asyncio.to_thread(group_items, items, most, seed)

    report = source if isinstance(source, Report) else None
    found = Themes(
        source=report.about.source if report is not None else "texts",
        failures=len(failures),
        themes=list(_themes(groups, failures, set())),
        notes=notes,
        report=report.id if report is not None else None,
        stored=report,
    )
    if writer is None or not failures:
        return found
    async with Job(options) as job:
        job.models.append(writer)
        job.identify("themes", items, writer.identity)
        job.say(f"Asking {writer.name} to name the themes and to assign {plural(len(items), 'failure')}.")
        namer = Namer(job, writer)
        named = await namer.regroup(items, groups, most)
        job.unfinished = namer.problem is not None
    changes: dict[str, object] = {
        "cost_usd": namer.cost_usd,
        "complete": namer.problem is None,
        "notes": notes,
    }
    if named is None:
        notes.append(f"{writer.name} named no themes, so these were found with no key: {namer.problem}")
    else:
        themes = list(_themes(named, failures, namer.unassigned))
        changes |= {"themes": themes, "model": writer.name, "unassigned": len(namer.unassigned)}
    if namer.unassigned:
        notes.append(f"Failures that the model did not assign: {len(namer.unassigned):,}. {namer.problem}")
    return found.model_copy(update=changes)


find_themes = blocking(afind_themes)


def _read(source: Report | Iterable[str]) -> tuple[list[Failure], list[str]]:
    if not isinstance(source, Report):
        texts = None if isinstance(source, str | os.PathLike) else list(source)
        if texts is None or not all(isinstance(it, str) for it in texts):
            raise InputError("Give a Report, such as Report.load('last'), or a list of texts.")
        return [Failure(at, str(at + 1), Item(text[:MAX_CHARACTERS])) for at, text in enumerate(texts)], []
    reading = Failures(source)
    failures = list(reading)
    counts = {
        "Rows that only reviewers failed, which are counted": reading.added,
        "Rows that a judge failed and reviewers passed, which are left out": reading.cleared,
        "Unscored rows, which are left out": source.summary.unscored,
    }
    return failures, [f"{what}: {count:,}." for what, count in counts.items() if count]


def _themes(groups: Sequence[Group], failures: Sequence[Failure], unassigned: set[int]) -> Iterator[Theme]:
    placed = unassigned | {at for group in groups for at in group.members}
    other = Group(OTHER, [at for at in range(len(failures)) if at not in placed])
    tags = {OTHER}
    for group in [*groups, other] if other.members else groups:
        members = [failures[at] for at in group.members]
        yield Theme(
            name=group.name,
            tag=OTHER if group is other else tag_of(group.name, tags),
            description=group.description,
            question=group.question,
            rows=len(members),
            share=len(members) / len(failures),
            examples=_examples(members),
            members=[it.name for it in members],
            positions=[it.position for it in members],
        )


def _examples(members: Sequence[Failure]) -> list[ThemeExample]:
    """Typical rows. One that repeats the input or the words of an earlier one comes last."""
    inputs, texts, repeats = {""}, {""}, {}
    for it in members:
        repeats[it.position] = bool(it.item.input and it.item.input in inputs) + (it.item.text in texts)
        inputs.add(it.item.input)
        texts.add(it.item.text)
    return [
        ThemeExample(
            position=at, name=name, input=item.input, output=item.output, reason=item.reason, note=item.note
        )
        for at, name, item in sorted(members, key=lambda it: repeats[it.position])[:EXAMPLES]
    ]
