"""`judge run`."""

import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import click

from judge.cli import flags, output


@click.command()
@click.argument("suite_file", metavar="SUITE")
@click.option("--tags", multiple=True, metavar="TAG[,TAG]", help="Only scenarios with one of these tags.")
@click.option("-k", "words", multiple=True, metavar="TEXT", help="Only scenarios whose name holds this.")
@click.option("--limit", type=flags.COUNT, metavar="N", help="Only the first N scenarios.")
@click.option("--agent", metavar="MODULE:NAME", help="Another agent than the suite's.")
@click.option("--repeats", type=flags.COUNT, metavar="N", help="How often to run each wording.")
@click.option(
    "--min-repeat-rate", type=flags.SHARE, metavar="SHARE", help="The share of repeats that must pass."
)
@flags.min_pass_rate
@flags.judge
@flags.job
@flags.as_json
def run(suite_file: str, tags: tuple[str, ...], words: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Run an agent on scenarios, and gate on its replies, steps and log.

    SUITE is a YAML file, or a Python file that makes a Suite. Flags come before what it says.

    \b
      judge init && judge run suite.yaml
      judge run suite.yaml --tags smoke --repeats 1
    """
    from pathlib import Path

    from judge.core.reference import load_object
    from judge.core.sync import run_blocking
    from judge.running.scenarios import run_scenarios
    from judge.running.suite import Suite

    # What the agent prints must not mix with the report.
    with redirect_stdout(sys.stderr):
        wanted = [tag.strip() for listed in tags for tag in listed.split(",")]
        suite = Suite.load(suite_file).select(tags=wanted, words=words)
        changes = {key: given[key] for key in ("repeats", "min_repeat_rate", "min_pass_rate")}
        changes["scenarios"] = suite.scenarios[: given["limit"]]
        changes["agent"] = given["agent"] and load_object(given["agent"], Path(suite_file).parent)
        if rubrics := flags.rubrics(given):
            changes |= {"judge": [], "rubric": rubrics}
        suite = Suite(**dict(suite) | {key: value for key, value in changes.items() if value is not None})
        overrides = {
            key: value for key, value in flags.judge_arguments(given).items() if value and value != "auto"
        }
        adjust = partial(flags.adjusted, flags=given)
        report = run_blocking(run_scenarios(suite, flags.job_options(given), overrides, adjust))
    output.print_report(report, as_json=as_json)
    output.say_where(report, given["store"], "SCENARIO")
    sys.exit(output.exit_code(report))
