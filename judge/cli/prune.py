"""`judge prune`."""

from dataclasses import asdict
from pathlib import Path

import click
from click import option

from judge.cli import flags, output
from judge.common.text import plural


@click.command()
@option("--keep", type=click.IntRange(min=0), metavar="N", help="Remove all but the newest N reports.")
@option("--older-than", type=click.FloatRange(min=0), metavar="DAYS", help="Remove only what is older.")
@flags.switch("--calls", "Also remove the paid calls that no remaining report uses.")
@flags.store
@flags.as_json
def prune(keep: int | None, older_than: float | None, calls: bool, store: str, as_json: bool) -> None:
    """Remove old reports, and shrink the store.

    Paid calls are kept unless you give --calls. With no flags it only frees unused disk space.
    """
    from judge.store import prune as pruning

    pruned = pruning.prune(Path(store), keep=keep, older_than_days=older_than, calls=calls)
    if as_json:
        output.print_json(asdict(pruned))
    else:
        click.echo(
            f"Removed {plural(pruned.reports, 'report')} and {plural(pruned.calls, 'call')}. "
            f"The store went from {pruned.bytes_before / 1e6:,.1f} MB to {pruned.bytes_after / 1e6:,.1f} MB."
        )
