"""What commands print, and the code that they exit with."""

import json
import shlex
from typing import TYPE_CHECKING, Any

import click

from judge.cli import exports
from judge.cli.flags import Flags
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import RenderableType

    from judge.reports.report import Report

GATE_CODES = {"passed": 0, "failed": 1, "inconclusive": 3}


def print_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_view(*views: "RenderableType", stderr: bool = False) -> None:
    from rich.console import Console

    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 110
    with console.capture() as captured:
        for view in views:
            console.print(view)
    # Tables pad each line to their width, which a log file has no use for.
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    click.echo(text.encode(console.encoding, "replace").decode(console.encoding), err=stderr)


def show(result: "BaseModel", given: Flags, *, exclude: set[str] | None = None, **more_json: Any) -> None:
    """Prints a result, as JSON or for a terminal, and writes its page if --html asks for one."""
    from judge.views.entry import terminal_view

    if given["as_json"]:
        print_json(result.model_dump(mode="json", exclude=exclude) | more_json)
    else:
        print_view(terminal_view(result), stderr=exports.takes_stdout(given))
    exports.write_html(given, result)


def report_json(report: "Report") -> dict[str, Any]:
    from judge.views.wording.breakdown import size_note

    fields = report.summary.model_dump(mode="json")
    fields["by"] = {column: it["slices"] for column, it in fields["by"].items()}
    fields["notes"] += filter(None, (size_note(it, len(it.slices)) for it in report.summary.by.values()))
    ungated = {} if report.gated else {"gate": None, "gate_reason": None}
    return {"report": report.id, **fields, **ungated}


def print_report(report: "Report", given: Flags) -> None:
    if given["as_json"]:
        print_json(report_json(report))
    else:
        from judge.views.terminal.report import report_view

        print_view(report_view(report), stderr=exports.takes_stdout(given))


def say_where(report: "Report", store: str, row: str, lead: str = "") -> None:
    flag = "" if store == ".judge/judge.db" else f" --store {shlex.quote(store)}"
    say(f"{lead}For one in full: judge show {report.id} {row}{flag}")
