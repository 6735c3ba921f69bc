"""The commands that look things up."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.cli.pairwise import show_pairwise
from judge.common.errors import InputError
from judge.common.text import harmless

if TYPE_CHECKING:
    from judge.reports.report import Only, Report


@click.command()
@flags.store
@flags.as_json
def reports(store: str, as_json: bool) -> None:
    """List the saved reports, newest first."""
    from judge.reports.report import all_reports
    from judge.views.terminal.widgets import table
    from judge.views.wording.report import LIST_HEADERS, list_row

    found = list(all_reports(store))
    if as_json:
        output.print_json({"reports": list(map(_listed, found))})
    elif found:
        output.print_view(table(*LIST_HEADERS, rows=list(map(list_row, found))))
    else:
        click.echo(f"There are no reports in {store} yet. Try: judge score starter --rubric correctness")


@click.command()
@click.argument("name", default="last")
@flags.count("--limit", "Only the newest N reports.")
@exports.html
@flags.store
@flags.as_json
def history(name: str, limit: int | None, **given: Any) -> None:
    """Show the pass rate of a job across its saved reports.

    NAME is what --name gave the job, or its file or suite. Changes of judge or rubric are marked.
    """
    from judge.reports.history import history as history_of

    exports.check_html(given)
    output.show(history_of(name, store=given["store"], limit=limit), given)


def _listed(report: "Report") -> dict[str, Any]:
    about = report.about.model_dump(mode="json", include={"kind", "name", "note", "created", "source"})
    about["finished"] = report.finished
    if report.about.kind == "pairwise":
        from judge.pairs.report import pairwise_report

        return about | pairwise_report(report).model_dump(mode="json", exclude={"pairs"})
    return about | output.report_json(report)


@click.command()
@click.argument("report")
@click.argument("row", required=False)
@option("--out", metavar="FILE", help="Write the rows here, with their results.")
@flags.by
@flags.only
@flags.bom
@flags.switch("--instructions", "Print the agent's instructions and nothing else.")
@exports.files
@flags.store
@flags.as_json
def show(report: str, row: str | None, instructions: bool, **given: Any) -> None:
    """Show a report, or one of its rows with every prompt and reply.

    REPORT is an id, a name, `last`, `last-good`, or a file from --save. ROW is a row's id or a scenario's
    name, else a number from 1. Of a scenario's runs it shows one that failed; --only shows all of a kind.
    """
    from judge.files.write import check_writable
    from judge.reports.report import open_report
    from judge.views.terminal.report import about_view, rows_view

    out, as_json, stderr = given["out"], given["as_json"], exports.takes_stdout(given)
    found = open_report(report, given["store"], pairwise=True)
    if found.about.kind == "pairwise":
        show_pairwise(found, row, given)
        return
    exports.check(given, report)
    found = found.with_breakdowns(*given["by"])
    if out:
        check_writable(out, Path(report))
        found.export(out, given["only"], bom=given["bom"])
    exports.write(given, found)
    if instructions:
        _print_instructions(found, as_json)
    elif row is not None:
        _print_row(found, row, given["only"], as_json, stderr)
    elif given["only"]:
        results = found.only(given["only"])
        if as_json:
            output.print_json({"report": found.id, "results": [it.model_dump(mode="json") for it in results]})
        else:
            count = f"{len(results):,} of {len(found):,} rows are {given['only']}."
            output.print_view(*(() if out else rows_view(results)), count, stderr=stderr)
    else:
        if not as_json:
            output.print_view(about_view(found), stderr=stderr)
        output.print_report(found, given)


def _print_row(found: "Report", row: str, only: "Only | None", as_json: bool, stderr: bool) -> None:
    from judge.reports.report import kind_test
    from judge.store.calls import read_call
    from judge.views.terminal.report import result_view
    from judge.views.wording.report import other_runs_text

    runs = found.find(row)
    results = list(filter(kind_test(only), runs))
    if not (only or as_json):
        results = [min(runs, key=lambda it: (not it.forbidden, it.passed, it.status == "unscored"))]
    shown = []
    for result in results:
        keys = [key for verdict in result.verdicts.values() for key in verdict.calls]
        shown.append((result, [call for key in keys if (call := read_call(found.saved.store, key))]))
    if as_json:
        listed = [
            {**result.model_dump(mode="json"), "calls": [call.model_dump(mode="json") for call in calls]}
            for result, calls in shown
        ]
        output.print_json({"report": found.id, "results": listed})
    else:
        more = [other_runs_text(runs, len(results))] * (len(results) < len(runs))
        output.print_view(*(result_view(result, calls) for result, calls in shown), *more, stderr=stderr)


def _print_instructions(report: "Report", as_json: bool) -> None:
    from judge.reports.system_prompts import commonest, system_prompt

    text = report.about.instructions or commonest(map(system_prompt, report))
    if text is None:
        raise InputError(
            f"Report {report.id} holds no instructions. They come from the agent's `instructions` attribute, "
            "or from the system messages of its runs."
        )
    if as_json:
        output.print_json({"report": report.id, "instructions": text, "tools": report.about.tools})
    elif sys.stdout.isatty():
        click.echo(harmless(text))
    else:
        click.echo(text.encode(), nl=False)


@click.command()
@click.argument("name", required=False)
@flags.as_json
def rubrics(name: str | None, as_json: bool) -> None:
    """List the built-in rubrics, or print one.

    \b
    To start your own from one:
      judge rubrics tone > my-tone.yaml
    """
    from judge.core.rubric import Rubric
    from judge.loading.rubric_file import built_in_rubrics
    from judge.views.terminal.widgets import table

    if name and as_json:
        output.print_json(Rubric.load(name).model_dump(mode="json"))
    elif name:
        click.echo(Rubric.load(name).to_yaml(), nl=False)
    elif as_json:
        output.print_json({"rubrics": [Rubric.load(it).model_dump(mode="json") for it in built_in_rubrics()]})
    else:
        rows = [(it.name, ", ".join(it.needs), it.description) for it in map(Rubric.load, built_in_rubrics())]
        output.print_view(table("name", "needs", "a high score means", rows=rows))
