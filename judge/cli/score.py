"""`judge score`."""

import sys
from typing import Any

import click

from judge.cli import flags, output


@click.command()
@click.argument("file")
@click.option("--out", metavar="FILE", help="Write the rows here, with their results; - is stdout.")
@flags.judge
@flags.checks
@flags.min_pass_rate
@flags.rows
@flags.job
@flags.as_json
def score(file: str, out: str | None, min_pass_rate: float | None, as_json: bool, **given: Any) -> None:
    """Grade recorded answers.

    FILE is CSV, TSV, JSONL, JSON, xlsx or Parquet, the name of a dataset, or - for stdin. There is a gate
    only with --min-pass-rate. After a stop, the same command carries on: no call is paid for twice.

    \b
      judge score answers.csv --rubric correctness --out scored.csv
      judge score answers.csv --rubric tone --model openai/gpt-5-nano --max-cost 2
    """
    from judge.running.batch import score_dataset

    if as_json and out == "-":
        raise click.UsageError("--json and `--out -` both want stdout. Give --out a file.")
    options: Any = {**flags.row_options(given), **flags.job_options(given), "checks": given["checks"]}
    report = score_dataset(file, flags.judges(given), out=out, min_pass_rate=min_pass_rate, **options)
    output.print_report(report, as_json=as_json, stderr=out == "-")
    output.say_where(report, given["store"], "ROW", f"Wrote {out}. " if out and out != "-" else "")
    sys.exit(output.exit_code(report))
