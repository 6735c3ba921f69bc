"""Failures by theme, and what a theme can become: a tag, a draft criterion or draft scenarios."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from judge.common.errors import InputError, suggest
from judge.core.rubric import Criterion
from judge.core.viewing import HasPage, HasText
from judge.files.write import write_table
from judge.reports.report import Report
from judge.reports.slicing import column_named, slice_names
from judge.running.suites.draft import draft_scenario

if TYPE_CHECKING:
    import pandas as pd

EXAMPLES = 3
_FILLERS = ("a", "an", "the", "it", "is", "are", "of", "for", "on", "that", "to", "about")


class ThemeExample(BaseModel, frozen=True, defer_build=True):
    position: int
    """Among the report's results, or among the texts, from 0."""
    name: str
    input: str
    output: str
    reason: str
    note: str


class Theme(BaseModel, frozen=True, defer_build=True):
    name: str
    tag: str
    """A short form of the name, which no other theme has."""
    description: str = ""
    question: str = ""
    """From a model: yes means that an answer has this fault."""
    rows: int
    share: float
    """Of the failures."""
    examples: list[ThemeExample]
    members: list[str]
    """The ids of its rows, the most typical first."""
    positions: list[int]
    """Of the same rows."""

    def criterion(self) -> Criterion:
        """A draft: a penalty for this fault, to add to a rubric."""
        question = self.question or f"Does the answer have a fault of this kind: {self.name}?"
        return Criterion(name=self.tag, question=question, weight=-1)


class Themes(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    source: str
    failures: int
    themes: list[Theme]
    """Largest first. The last is `other`, if some rows fit no theme."""
    unassigned: int = 0
    """Rows for which the model gave no answer. They are in no theme."""
    complete: bool = True
    """False if a model was asked and some of its calls failed."""
    model: str | None = None
    cost_usd: float | None = 0.0
    notes: list[str] = []
    report: str | None = None
    stored: Any = Field(default=None, exclude=True, repr=False)

    def __getitem__(self, which: int | str) -> Theme:
        """By tag or name, or by position from 0."""
        if isinstance(which, int):
            return self.themes[which]
        for theme in self.themes:
            if which.casefold() in (theme.tag, theme.name.casefold()):
                return theme
        known = suggest(which, (it.tag for it in self.themes)) if self.themes else "There are none."
        raise InputError(f"There is no theme {which!r}. {known}")

    def scenarios(self, which: int | str, count: int = EXAMPLES) -> str:
        """Drafts for a suite's `scenarios`, in YAML: the theme's most typical inputs, with its tag."""
        theme, report = self[which], self._stored()
        drafts: dict[str, str] = {}
        for result in map(report.__getitem__, theme.positions):
            if len(drafts) >= count:
                break
            if (asked := repr((result.case.input, result.case.turns, result.case.user))) not in drafts:
                origin, name = f"row {result.name} of report {report.id}", f"{theme.tag} {len(drafts) + 1}"
                drafts[asked] = draft_scenario(
                    result.case, result.run, result.failures, origin, None, name=name, tags=[theme.tag]
                )
        return "".join(drafts.values())

    def export(self, out: str | Path) -> None:
        """Writes the report's rows with `judge_theme`, and with the theme's tag added to `tags`."""
        columns = self._stored().table_columns()
        tags = column_named("tags", columns)
        write_table(out, list(dict.fromkeys([*columns, tags, "judge_theme"])), self._rows(tags))

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(it.model_dump(exclude={"examples", "positions"}) for it in self.themes)

    def _stored(self) -> Report:
        if not isinstance(self.stored, Report):
            raise InputError("These themes are of texts, which have no rows. Find the themes of a report.")
        return self.stored

    def _rows(self, column: str) -> Iterator[dict[str, Any]]:
        themes = {position: theme for theme in self.themes for position in theme.positions}
        for position, row in enumerate(self._stored().table_rows()):
            if theme := themes.get(position):
                tags = dict.fromkeys([*slice_names(row.get(column), split=True), theme.tag])
                row |= {column: list(tags), "judge_theme": theme.name}
            yield row

    def __repr__(self) -> str:
        return f"Themes({', '.join(f'{it.tag}={it.rows}' for it in self.themes)})"


def tag_of(name: str, taken: set[str]) -> str:
    """Adds it to `taken`."""
    words = [it for it in re.findall(r"[^\W_]+", name.casefold()) if it not in _FILLERS]
    stem = "-".join(words[:5])[:50].strip("-") or "theme"
    tag = next(it for it in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if it not in taken)
    taken.add(tag)
    return tag
