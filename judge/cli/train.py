"""`judge train`."""

import shlex
import sys
from typing import Any

import click
from click import option

from judge.cli import flags, output
from judge.views.terminal.stderr import say

_OWN = ("rubric", "scores", "score_scale", "min_score", "scale", "pass_grade", "name")
_ROWS_A_LINE = 250


@click.command()
@click.argument("file")
@option("--save", metavar="FILE", help="Write the judge here, as YAML.")
@option(
    "--rubric", metavar="NAME|FILE", help="Read only the fields that this rubric needs, and take its name."
)
@option(
    "--scores", metavar="COLUMN", help="Learn from another judge's scores or results, and not from labels."
)
@flags.score_scale
@option(
    "--min-score", type=flags.SHARE, metavar="SCORE", help="The lowest of --scores to pass.  [default: 0.7]"
)
@flags.labels
@option(
    "--name", metavar="TEXT", help="The judge's name.  [default: that of the rubric, or of the saved file]"
)
@flags.rows
# Scripts give every command the same flags. Training calls no model, so it has nothing to store.
@option("--store", hidden=True, expose_value=False)
@flags.as_json
def train(file: str, save: str | None, **given: Any) -> None:
    """Learn a judge that needs no key.

    FILE has a few hundred rows with a `label` column, or with another judge's verdicts. A judge that is
    no better than always giving the commoner label is not saved, and the exit code is then 1.

    \b
      judge train labelled.csv --save my-judge.yaml
      judge train scored.csv --scores judge_result --save my-judge.yaml
      judge score answers.csv --judge my-judge.yaml
    """
    from judge.training import train as api

    def show(done: int, total: int) -> None:
        if done % _ROWS_A_LINE == 0 or done == total:
            say(f"Read {done:,} of {total:,} rows.")

    options: Any = {**flags.row_options(given), **flags.pick(given, *_OWN)}
    report = api.train(file, save=save, on_progress=show, progress=True, **options)
    saved = save if report.better else None
    output.show(report, given, saved=saved)
    if saved:
        say(f"Wrote {saved}. Use it with --judge {shlex.quote(saved)}")
    elif report.better:
        say("To keep this judge, give --save FILE.")
    sys.exit(0 if report.better else 1)
