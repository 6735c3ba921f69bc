"""`judge score`."""

import sys
from pathlib import Path
from typing import Any

import click
from click import option

from judge.cli import exports, flags, output

_OWN = (
    *("checks", "out", "only", "bom", "min_pass_rate", "every_slice", "gate_on"),
    *("labels", "scale", "pass_grade", "batch", "batch_limit"),
)


@click.command()
@click.argument("file")
@option("--out", metavar="FILE", help="Write the rows here, with their results; - is stdout.")
@flags.only
@flags.bom
@flags.judge
@flags.checks
@flags.min_pass_rate
@flags.slices
@option(
    "--labels",
    metavar="random|by-class|calibration|review",
    help="Correct the pass rate with labels, which were sampled this way, or given in `judge review`.",
)
@flags.labels
@option(
    "--gate-on",
    type=click.Choice(["raw", "corrected"]),
    default="raw",
    show_default=True,
    help="The pass rate that --min-pass-rate applies to.",
)
@flags.rows
@flags.job
@flags.switch("--batch", "Use OpenAI's or Anthropic's batch API: half price, up to a day.")
@flags.switch("--no-wait", "With --batch: exit 3 while batches are pending; run again later.")
@flags.count("--batch-limit", "Keep at most N requests in batches.")
@flags.switch("--dry-run", "Show the first prompt and the likely cost, and call nothing.")
@exports.files
@flags.as_json
def score(file: str, **given: Any) -> None:
    """Grade recorded answers.

    FILE is CSV, TSV, JSONL, JSON, xlsx, Parquet, another tool's results, a dataset's name, or - for stdin.
    There is a gate only with --min-pass-rate. After a stop, the same command carries on:
    no call is paid for twice.

    \b
      judge score answers.csv --rubric correctness --out scored.csv
      judge score answers.csv --rubric tone --model openai/gpt-6-luna --max-cost 2
    """
    from judge.dispatch.batches.rounds import BatchPending
    from judge.running.score import score_dataset

    if given["dry_run"]:
        return _dry_run(file, given)
    exports.check(given, file)
    options = flags.all_options(given, *_OWN)
    options.update(by=list(given["by"]), wait=not given["no_wait"])
    try:
        report = score_dataset(file, flags.judges(given), **options)
    except BatchPending as pending:
        click.echo(str(pending), err=True)
        if given["as_json"]:
            output.print_json({"pending": pending.rows, "batches": pending.batches})
        sys.exit(3)
    output.print_report(report, given)
    exports.write(given, report)
    out = given["out"]
    output.say_where(report, given["store"], "ROW", f"Wrote {out}. " if out and out != "-" else "")
    if report.gated:
        sys.exit(output.GATE_CODES[report.gate])
    sys.exit(3 if report.summary.unscored else 0)


def _dry_run(file: str, given: flags.Flags) -> None:
    from judge.running.dry_run import dry_run

    options = flags.all_options(given, "checks")
    # It reads the store for the calls that are already saved, and has no reason to start one.
    options["store"] = given["store"] if Path(given["store"]).exists() else None
    estimate = dry_run(file, flags.judges(given), **options)
    if given["as_json"]:
        output.print_json(estimate.model_dump(mode="json"))
    else:
        click.echo(str(estimate))
    if given["batch"]:
        click.echo("These are full prices. A batch costs half.", err=True)
