"""Themes of failures, for a terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from judge.common.text import one_line
from judge.themes.report import Themes
from judge.views.terminal.tables import fields, sections
from judge.views.terminal.widgets import heading, plain, warnings
from judge.views.wording import themes as words


def themes_view(found: Themes) -> Group:
    parts: list[RenderableType] = [heading(words.finding(found)), *sections(words.table(found))]
    for number, theme in enumerate(found.themes, 1):
        parts.append(Text.assemble(heading(f"{number}. {theme.name}"), plain(f" ({words.size(theme)})")))
        if theme.description:
            parts.append(plain(f"  {theme.description}", "dim"))
        for it in theme.examples:
            texts = {"input": it.input, "answer": it.output, "reason": it.reason, "note": it.note}
            parts += [plain(f"  {one_line(it.name, 60)}", "bold"), fields(texts, 85, 4)]
    parts += [Text(), *warnings(found.notes)]
    return Group(*parts, *([plain(words.method(found))] if found.failures else []))
