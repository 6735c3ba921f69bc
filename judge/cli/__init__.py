"""The command line: it parses, calls the Python API and prints. Commands import what they use as they run."""

import gc
import io
import os
import sys
import traceback
from itertools import chain
from typing import Any

import click

from judge.cli import (
    authoring,
    calibrate,
    compare,
    datasets,
    lookup,
    pairwise,
    probe,
    prune,
    rank,
    review,
    run,
    score,
    themes,
    train,
    tune,
    watch,
)
from judge.common.errors import JudgeError
from judge.common.text import harmless

TASKS: dict[str, list[click.Command]] = {
    "Score answers": [score.score, lookup.rubrics, datasets.datasets],
    "Test an agent": [authoring.init, run.run, authoring.draft, authoring.schema],
    "Read the results": [lookup.show, themes.themes, lookup.history, lookup.reports, prune.prune],
    "Choose what to ship": [compare.compare, rank.rank, pairwise.pairwise, watch.watch],
    "Measure and improve a judge": [review.review, calibrate.calibrate, probe.probe, tune.tune, train.train],
}


def _redirect_as_utf8() -> None:
    """What goes to a file or a pipe would otherwise be in the system's own encoding, as on Windows."""
    for stream in () if os.environ.get("PYTHONIOENCODING") else (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))  # one column for the names of all the tasks
        for task, commands in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(f"{it.name:{width}}", it.get_short_help_str(120)) for it in commands])

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and rows make many objects and few cycles, so the default rate of collection wastes a tenth.
        gc.set_threshold(20_000)
        _redirect_as_utf8()
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (JudgeError, OSError) as error:
            click.echo(f"Error: {harmless(error)}", err=True)
            sys.exit(2)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:
            # Python's own exit code for this is 1, which would read as a failed gate.
            traceback.print_exc()
            sys.exit(2)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="calibrated-judge", prog_name="judge")
def main() -> None:
    """Score answers with an LLM judge, and learn how far it can be trusted.

    \b
    Try, with no key:
      judge score support --rubric groundedness --out scored.csv
      judge show last

    \b
    Exit codes: 0 done, and any gate passed; 1 a gate failed; 2 bad usage or
    input, or a job stopped by an error; 3 inconclusive, or rows left unscored.
    """


for _command in chain.from_iterable(TASKS.values()):
    main.add_command(_command)
