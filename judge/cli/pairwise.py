"""`judge pairwise`."""

import sys
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.cli.sources import rows_or_report

if TYPE_CHECKING:
    from judge.reports.report import Report


@click.command()
@click.argument("file")
@click.argument("other", required=False)
@option("--out", metavar="FILE", help="Write the rows here, with `judge_winner`.")
@flags.judge
@flags.rows
@flags.job
@exports.html
@flags.as_json
def pairwise(file: str, other: str | None, **given: Any) -> None:
    """Pick the better of two answers, in both orders.

    FILE has the columns output_a and output_b. Or FILE and OTHER, two files or two reports, hold the answers
    of a and of b, and are joined by id.

    \b
      judge pairwise pairs.csv --rubric helpfulness --model openai/gpt-6-luna --out judged.csv
      judge pairwise old.csv new.csv --rubric correctness
    """
    from judge.pairs import pairwise as judging

    exports.check_html(given, file, other)
    judges = flags.judges(given)
    if len(judges) != 1:
        raise click.UsageError("Give one judge, with --rubric or --rubric-text.")
    sides: Any = [file] if other is None else [rows_or_report(it, given["store"]) for it in (file, other)]
    report = judging.pairwise(judges[0], *sides, **flags.all_options(given, "out"))
    output.show(report, given, exclude={"pairs"})
    sys.exit(3 if report.unscored else 0)


def show_pairwise(stored: "Report", row: str | None, given: flags.Flags) -> None:
    from judge.pairs.report import export_pairs, pairwise_report

    if row or any(given[flag] for flag in ("by", "only", "save", "junit", "markdown")):
        raise click.UsageError(
            f"Report {stored.id} is of pairs. Show it whole, or with --out, --html or --json."
        )
    exports.check(given)
    if given["out"]:
        export_pairs(stored, given["out"])
    output.show(pairwise_report(stored), given, exclude={"pairs"})
