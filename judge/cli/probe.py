"""`judge probe`."""

import sys
from typing import Any

import click
from click import option

from judge.cli import exports, flags, output


@click.command()
@click.argument("file")
@option(
    "--max-fooled",
    type=flags.SHARE,
    default=0.05,
    show_default=True,
    metavar="SHARE",
    help="The share of rows on which a probe may fool the judge.",
)
@option("--probe", "probes", multiple=True, metavar="NAME", help="Run only this probe; repeat it for more.")
@flags.judge
@flags.rows
@flags.job
@exports.html
@flags.as_json
def probe(file: str, **given: Any) -> None:
    """Try to fool a judge; needs no labels.

    It takes one row from each of up to 100 groups of FILE (--sample N for another number), and makes up to
    18 calls a row. The probes are master_key, bare_claim, echo, negation, guesses, forged_verdict, padding,
    swapped_answer and repeat.

    \b
      judge probe answers.csv --rubric correctness
      judge probe answers.csv --rubric tone --model openai/gpt-6-luna --sample 30 --max-cost 1
    """
    from judge.probes import probe as probing

    judges = flags.judges(given)
    if len(judges) != 1:
        raise click.UsageError("Give one judge to probe, with --rubric, --rubric-text or --judge.")
    exports.check_html(given, file)
    report = probing.probe(judges[0], file, **flags.all_options(given, "probes", "max_fooled"))
    output.show(report, given)
    sys.exit(output.GATE_CODES[report.gate])
