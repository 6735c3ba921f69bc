"""`judge rank`."""

import sys
from typing import Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.cli.sources import rows_or_report

_OWN = ("winner", "pairwise", "max_pairs", "out", "checks", "scale", "pass_grade")


@click.command()
@click.argument("sources", metavar="FILE | REPORT...", nargs=-1, required=True)
@option("--winner", metavar="COLUMN", help="The column that says a, b, tie, or the winning system.")
@flags.switch("--pairwise", "Judge two answers at a time, where the order is unsure.")
@flags.count("--max-pairs", "Judge at most N pairs.  [default: 100 a system]")
@option("--out", metavar="FILE", help="Write the rows or pairs that were judged here.")
@flags.judge
@flags.checks
@flags.labels
@flags.rows
@flags.job
@exports.html
@flags.as_json
def rank(sources: tuple[str, ...], **given: Any) -> None:
    """Order several systems, with ratings and a range for each rank.

    FILE has `system_a`, `system_b` and a winner, or `system` and answers to the same inputs.
    Stored reports, one for each system or one with a `system` column, are ranked with no new call.

    \b
      judge rank battles.csv --winner label
      judge rank answers.csv --rubric correctness
      judge rank answers.csv --rubric helpfulness --model openai/gpt-6-luna --pairwise
      judge rank prompt-a prompt-b prompt-c
    """
    from judge.ranking.rank import rank as ranked

    exports.check_html(given, *sources)
    found: Any = [rows_or_report(it, given["store"]) for it in sources]
    if len(found) > 1 and any(isinstance(it, str) for it in found):
        raise click.UsageError("Give one file, or several reports: `judge score FILE --name NAME` makes one.")
    options = flags.all_options(given, *_OWN)
    ranking = ranked(found[0] if len(found) == 1 else found, flags.judges(given), **options)
    output.show(ranking, given)
    sys.exit(3 if ranking.unscored else 0)
