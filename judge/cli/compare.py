"""`judge compare`."""

import sys
from typing import Any

import click

from judge.cli import exports, flags, output


@click.command()
@click.argument("old")
@click.argument("new", default="last")
@flags.slices
@exports.for_ci
@flags.store
@flags.as_json
def compare(old: str, new: str, **given: Any) -> None:
    """Show the regressions, fixes and old failures between two reports.

    Each judge, score and check is compared too, and reports of different rows are compared as two samples.

    A report is an id, a name, `last`, or a file from --save. OLD may be `last-good`, the newest other
    report of the same suite that passed. It exits with 1 on a regression, and 3 if one cannot be ruled out.

    \b
      judge compare last-good
      judge compare main.json branch.json --markdown summary.md
    """
    from judge.reports import comparing
    from judge.reports.report import Report

    exports.check(given, old, new)
    after = Report.load(new, given["store"])
    # JSON lists every row, and the other outputs only a few.
    compared = comparing.compare if given["as_json"] else comparing.compare_lazily
    comparison = compared(old, after, store=given["store"], by=given["by"], every_slice=given["every_slice"])
    exports.write(given, None, comparison)
    output.show(comparison, given, **after.summary.model_dump(mode="json", include={"judges"}))
    sys.exit(output.GATE_CODES[comparison.gate])
