"""`judge watch`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from judge.cli import exports, flags, output
from judge.cli.flags import option

if TYPE_CHECKING:
    from judge.watching.report import WatchReport

SECONDS = click.FloatRange(min=0)


@click.command()
@click.argument("source")
@option("--once", is_flag=True, help="Read what is there, and end.")
@option("--duration", type=flags.POSITIVE, metavar="SECONDS", help="End after this long.")
@option("--limit", type=flags.COUNT, metavar="N", help="End once N rows are scored.")
@flags.judge
@flags.checks
@option("--min-pass-rate", type=flags.SHARE, metavar="SHARE", help="Alarm when the pass rate is below this.")
@option(
    "--max-unscored", type=flags.SHARE, metavar="SHARE", help="Alarm when more are unscored.  [default: 0.05]"
)
@option(
    "--quiet-after",
    type=SECONDS,
    metavar="SECONDS",
    help="Alarm when no row comes for this long; 0 is never.  [default: 900, and never with --once]",
)
@option(
    "--false-alarm-rows",
    type=click.FloatRange(min=10),
    metavar="N",
    help="The fewest rows, on average, between false alarms.  [default: 100000]",
)
@option(
    "--webhook", envvar="JUDGE_WEBHOOK", metavar="URL", help="Post alarms here.  [default: JUDGE_WEBHOOK]"
)
@option("--rollout", metavar="COLUMN", help="Decide between two versions, which this column names.")
@option("--old", metavar="VALUE", help="The version in use.")
@option("--new", metavar="VALUE", help="The version being rolled out.")
@option(
    "--margin",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="SHARE",
    help="How much lower its pass rate may be.  [default: 0.02]",
)
@option(
    "--sample-rate",
    "--sample",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="SHARE",
    help="The share of conversations to judge. Checks run on all.  [default: 1]",
)
@option("--seed", type=int, metavar="N", help="Another seed picks another sample.")
@option(
    "--max-cost-per-day",
    "max_cost_usd_per_day",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="A cap on each day in UTC, across restarts.",
)
@option(
    "--events", metavar="FILE|URL", help="Write scores as OpenTelemetry events, to a file or a collector."
)
@option("--phoenix", metavar="URL", help="Write scores to this Phoenix server.")
@option("--langfuse", metavar="URL", help="Write scores to this Langfuse server.")
@option(
    "--settle", type=SECONDS, metavar="SECONDS", help="Wait for spans after a trace's root.  [default: 2]"
)
@option("--max-wait", type=SECONDS, metavar="SECONDS", help="Wait for a trace's root.  [default: 300]")
@option("--max-backlog", type=flags.COUNT, metavar="N", help="Take no more while N wait.  [default: 50000]")
@option("--keep-days", type=flags.POSITIVE, metavar="DAYS", help="Remove older rows.  [default: 30]")
@option(
    "--token",
    envvar="JUDGE_WATCH_TOKEN",
    metavar="TEXT",
    help="The bearer token that senders must give.  [default: JUDGE_WATCH_TOKEN]",
)
@flags.reading
@flags.job
@option("--html", metavar="FILE", help="Keep a page of the trend here.")
@flags.as_json
def watch(source: str, min_pass_rate: float | None, as_json: bool, **given: Any) -> None:
    """Score live traffic, raise alarms, and decide a roll-out.

    SOURCE is a file or a folder of traces or rows, which is followed as it grows, or an address to receive
    OTLP on. After a stop, the same command carries on. It exits with 1 after an alarm; with --rollout, with
    0 to promote, 3 to hold and 1 to roll back.

    \b
      judge watch traces.jsonl --rubric groundedness --min-pass-rate 0.9
      judge watch http://127.0.0.1:4318 --checks checks.yaml --html trend.html
      judge watch logs/ --once --checks checks.yaml --rollout service.version --old 1.4 --new 1.5
    """
    from judge.common.sync import run_blocking
    from judge.views.terminal.watch import watch_view
    from judge.watching.options import OWN_OPTIONS

    exports.check_html(given, source)
    options = {
        **flags.job_options(given),
        **{name: given[name] for name in OWN_OPTIONS},
        "checks": given["checks"],
    }
    report = run_blocking(_until_signal(source, flags.judges(given), min_pass_rate=min_pass_rate, **options))
    if as_json:
        output.print_json(report.model_dump(mode="json"))
    else:
        output.print_view(watch_view(report))
    sys.exit(output.GATE_CODES[report.outcome])


async def _until_signal(*arguments: Any, **options: Any) -> "WatchReport":
    """The first Ctrl-C or SIGTERM ends the watch in good order, and a second ends it at once."""
    import asyncio
    import signal
    from contextlib import suppress

    from judge.watching.watch import awatch

    loop, stop, signals = asyncio.get_running_loop(), asyncio.Event(), (signal.SIGINT, signal.SIGTERM)

    def first() -> None:
        stop.set()
        for number in signals:
            loop.remove_signal_handler(number)

    with suppress(NotImplementedError, RuntimeError):  # on Windows, or not in the main thread
        for number in signals:
            loop.add_signal_handler(number, first)
    return await awatch(*arguments, stop=stop, **options)
