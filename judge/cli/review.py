"""`judge review`."""

import getpass
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import flags
from judge.cli.tune import flags_of_judge, judge_from_flags, writer_flags, writer_of
from judge.common.errors import InputError
from judge.common.text import harmless, plural
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.core.rubric import Rubric
    from judge.files.read import Table
    from judge.judging.base import BaseJudge
    from judge.reports.report import Report
    from judge.review.start import Start

MAX_RATER = 80


@click.command()
@click.argument("source", metavar="FILE_OR_REPORT")
@option("--rater", metavar="NAME", help="Whose labels these are.  [default: your login name]")
@option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1.  [default: a free one]")
@flags.switch("--no-browser", "Only print the link.")
@option("--export", "out", metavar="FILE", help="Write the rows with their labels, and open no page.")
@flags.judge
@writer_flags
@flags.labels
@flags.rows
@flags.job
def review(
    source: str, rater: str | None, port: int, no_browser: bool, out: str | None, **given: Any
) -> None:
    """Label rows, and edit the rubric, in a browser.

    FILE_OR_REPORT is a file of rows, or a report: its id, its name, `last`, or a file from --save. Each label
    is saved in the store as it is given. The rubric to edit is --rubric, or the report's, or one that the
    page drafts from your notes. --max-cost caps all that the page spends.

    \b
      judge review answers.csv
      judge review answers.csv --model openai/gpt-6-luna
      judge review last
      judge review answers.csv --export labels.csv
    """
    from judge.files.labels import Scale
    from judge.files.write import check_writable
    from judge.judging.function import as_judges
    from judge.review.export import export
    from judge.review.labelling import Labelling
    from judge.review.source import ReviewedRows
    from judge.review.verdicts import Verdicts
    from judge.store.database import Store
    from judge.store.labels import saved_entries

    path, options = given["store"], flags.job_options(given)
    if path == ":memory:":
        raise InputError("Labels in memory would be lost when the page closes. Give --store a file.")
    rater = harmless(getpass.getuser() if rater is None else rater).strip()
    if not 0 < len(rater) <= MAX_RATER:
        raise InputError(f"--rater must be a name of 1 to {MAX_RATER} characters.")
    named = not out and any(given[it] for it in ("rubric", "rubric_text", "judge_files"))
    judges = as_judges(flags.judges(flags_of_judge(given))) if named else []
    found = _rows_or_report(source, path, given["encoding"])
    if out:
        check_writable(out, Path(source).expanduser())
    store = Store(path, create=not out)
    rows = ReviewedRows(found, path, flags.row_options(given), Scale.of(given["scale"], given["pass_grade"]))
    if out:
        entries = [entry for entry in saved_entries(store) if entry.key in rows.places]
        export(rows, entries, out)
        keys = {entry.key for entry in entries if entry.passed is not None}
        count = sum(key in keys for key in rows.keys)
        return say(f"Wrote {plural(len(rows), 'row')} to {out}, {count:,} of them with labels from {path}.")

    from judge.review.background import BackgroundJobs
    from judge.review.server import Server

    verdicts = Verdicts.latest(rows, judges, options["min_score"])
    labelling = Labelling(rows, verdicts, store, rater, given["seed"])
    start = _start(judges, verdicts.report, given)
    judges = [start.judge] if start.judge and start.from_report else judges
    server = Server(labelling, BackgroundJobs(labelling, judges, options), start, port)
    notes = [*(rows.dataset.notes if rows.dataset else ()), *start.notes]
    for line in [f"{rows.name}: {plural(len(rows), 'row')}", *notes]:
        say(line)
    say(f"Labels by {rater} are saved in {path} as they are given. Ctrl-C closes the page.")
    click.echo(server.link)
    if not no_browser:
        import webbrowser

        # A browser that runs in the terminal would not return before it had its page.
        threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
    try:
        return server.run()
    except KeyboardInterrupt:
        return say("Closed. Run the same command to go on, or add --export FILE to write the labels.")


def _start(judges: "Sequence[BaseJudge]", report: "Report | None", given: flags.Flags) -> "Start":
    from judge.review.start import find_start

    def make(rubric: "Rubric", model: str | None) -> "BaseJudge":
        chosen = given["model"] or model or os.environ.get("JUDGE_MODEL") or "local"
        return judge_from_flags(rubric, given | {"model": chosen})

    return find_start(judges, report, make, writer_of(given), bool(given["api_base"]))


def _rows_or_report(name: str, store: str, encoding: str) -> "Table | Report":
    """A file or a dataset comes before a report of the same name."""
    from judge.files.read import read_table
    from judge.reports.file import is_report_file
    from judge.reports.report import Report

    if is_report_file(name) or name.isdecimal() or name in ("last", "last-good"):
        return Report.load(name, store)
    try:
        return read_table(name, encoding=encoding)
    except InputError as no_file:
        try:
            return Report.load(name, store)
        except InputError:
            raise no_file from None
