"""The Jinja environment that every page is rendered in."""

import base64
import hashlib
import json
from functools import cache, partial
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from judge.common.text import as_text, both_ends, dollars, harmless, one_line, plural
from judge.evidence.evidence import Evidence, passages
from judge.reader.transcript import transcript
from judge.stats.figure import Figure
from judge.views.html import claims, diffs

MAX_CHARACTERS = 8_000
MAX_ITEMS = 200
_ROW_MACROS = {"chat.html": ("field", "chat"), "row.html": ("details", "exchange", "verdict")}


class _LazyModule:
    """Imports what a template asks for, so that a page loads neither other features nor unused charts."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        setattr(self, attribute, found := resolve_name(f"{self._name}.{attribute}"))
        return found


@cache
def environment(*packages: str, max_characters: int = MAX_CHARACTERS) -> Environment:
    """Finds templates in the `templates` folder of each of `packages`, and then in this one's."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "judge.views.html")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=partial(_shown, limit=max_characters),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters |= {"text": as_text, "pretty": _pretty, "line": one_line, "passages": passages}
    made.filters |= {"dollars": dollars, "plural": plural, "number": _number, "ends": both_ends}
    made.globals |= {"asset": asset, "source_hash": source_hash, "evidence": Evidence.of}
    made.globals |= {"MAX_ITEMS": MAX_ITEMS, "MAX_CHARACTERS": max_characters, "Figure": Figure}
    made.globals |= {"claims": claims, "diff_blocks": diffs.blocks, "transcript": transcript}
    made.globals |= {name: _LazyModule(f"judge.views.html.{name}") for name in ("charts", "trend")}
    made.globals["words"] = _LazyModule("judge.views.wording")
    # Every other template can use these macros.
    made.globals["ui"] = made.get_template("parts.html").module
    for template, macros in _ROW_MACROS.items():
        made.globals |= {name: getattr(made.get_template(template).module, name) for name in macros}
    return made


@cache
def asset(name: str) -> Markup:
    """The stylesheet or the script, exactly as it appears inside its tag."""
    return Markup((files("judge.views.html") / name).read_text(encoding="utf-8"))


def source_hash(text: str) -> str:
    """How a Content-Security-Policy names one inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _shown(value: Any, limit: int) -> Any:
    """Applied to everything that a template prints, before it is escaped."""
    if isinstance(value, Markup):
        return value
    text = "" if value is None else str(value)
    more = f" [{len(text) - limit:,} more characters left out]" if len(text) > limit else ""
    return harmless(text[:limit]) + more


def _number(value: float | None, style: str = ",") -> str:
    return "\N{EN DASH}" if value is None else format(value, style)


def _pretty(value: Any) -> str:
    """JSON that is too long for a line is indented."""
    text = as_text(value)
    try:
        return text if len(text) < 80 else json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text
