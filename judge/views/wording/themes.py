"""What the themes of failures say."""

from judge.common.text import plural
from judge.themes.items import OTHER
from judge.themes.report import Theme, Themes
from judge.views.wording.common import cost_text
from judge.views.wording.tables import Section


def finding(found: Themes) -> str:
    if not found.failures:
        return "There are no failures to group."
    named = [it for it in found.themes if it.tag != OTHER]
    if not named:
        return f"No theme was found in {plural(found.failures, 'failure')}."
    count = f"{plural(found.failures, 'failure')} in {plural(len(named), 'theme')}"
    return f"{count}. The largest has {named[0].share:.0%} of them."


def method(found: Themes) -> str:
    if found.model:
        return f"{found.model} named the themes and assigned each row. {cost_text(found.cost_usd)}"
    return "Grouped by failed checks, criteria and likeness of meaning. A chat --model gives better names."


def size(theme: Theme) -> str:
    return f"{plural(theme.rows, 'row')}, {theme.share:.0%}"


def table(found: Themes) -> Section:
    rows = [(f"{at}. {it.name}", it.rows, f"{it.share:.0%}") for at, it in enumerate(found.themes, 1)]
    return Section("Themes", ["Theme", "Rows", "Share"], rows)
