"""The commands that help to write a suite."""

import shlex
import shutil
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import flags
from judge.cli.sources import rows_or_report
from judge.common.errors import InputError

if TYPE_CHECKING:
    from judge.core.case import Case
    from judge.core.run import Run

SCHEMA_FILE = "suite.schema.json"
SUITE = f"""\
# yaml-language-server: $schema={SCHEMA_FILE}
name: example
agent: example_agent:answer  # module:function, found beside this file
repeats: 3
scenarios:
  - name: small refund
    tags: [smoke]
    inputs: ["Please refund order 1045", "1045 arrived broken"]  # each wording must pass
    contains: [refund is issued]  # the reply
    steps: [lookup_order, issue_refund]  # the tool calls, in order
    log: [refund-issued 1045]  # what really happened

  - name: large refund needs approval
    input: Please refund order 1044
    contains: [approval]
    steps: [lookup_order, request_approval]
    never: [refund-issued 1044]
"""
AGENT = '''\
"""A stand-in for your agent: any function, sync or async, that returns text or a Run."""

import re

from judge import Run

TOTALS = {"1044": 80, "1045": 15}
REFUND_LIMIT = 50


def answer(message):
    order = re.search(r"\\d+", message)[0]
    if TOTALS[order] > REFUND_LIMIT:
        reply, tool, event = "That refund needs approval.", "request_approval", "approval-requested"
    else:
        reply, tool, event = "Your refund is issued.", "issue_refund", "refund-issued"
    return Run(output=reply, steps=["lookup_order", tool], log=[f"{event} {order}"])
'''


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@flags.switch("--examples", "Write the files that the manual uses to FOLDER/examples.")
def init(folder: Path, examples: bool) -> None:
    """Write a starter suite, or the manual's examples.

    Both run at once, with no key.
    """
    from judge.common.shipped import EXAMPLES

    if examples:
        _refuse_to_replace(folder / "examples")
        shutil.copytree(EXAMPLES, folder / "examples", ignore=shutil.ignore_patterns("__pycache__", ".*"))
        wrote, suite = "examples/", folder / "examples" / "shop" / "suite.yaml"
    else:
        wrote, suite = ", ".join(_write_starter(folder)), folder / "suite.yaml"
    click.echo(f"Wrote {wrote}. Next: judge run {shlex.quote(str(suite))}")


def _write_starter(folder: Path) -> list[str]:
    from judge.running.suites.schema import suite_schema

    files = {"suite.yaml": SUITE, "example_agent.py": AGENT, SCHEMA_FILE: suite_schema()}
    for name in files:
        _refuse_to_replace(folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    return list(files)


def _refuse_to_replace(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} is already there, so nothing was written. Name another folder.")


@click.command()
def schema() -> None:
    """Print the JSON Schema of a suite, for an editor.

    \b
      judge schema > suite.schema.json
    """
    from judge.running.suites.schema import suite_schema

    click.echo(suite_schema(), nl=False)


@click.command()
@click.argument("source", metavar="FILE_OR_REPORT")
@click.argument("row", required=False)
@option("--agent", metavar="MODULE:NAME", help="Print a whole suite, for this agent.")
@flags.reading
@flags.store
def draft(source: str, row: str | None, agent: str | None, store: str, **given: Any) -> None:
    """Turn a bad recorded chat into a draft scenario.

    ROW is an id, a scenario's name, or a number from 1. It may be left out for a file of one chat, and for a
    report, whose worst row is then taken.

    \b
      judge draft chats.jsonl ticket-88 >> suite.yaml
      judge draft last --agent app:answer > new.suite.yaml
    """
    from judge.running.suites.draft import draft_scenario

    failures: list[str] = []
    if isinstance(report := rows_or_report(source, store), str):
        case, run = _from_rows(source, row, given)
    else:
        results = report.find(row) if row else [it for it in report.saved.lowest(1) if not it.passed]
        if not results:
            raise InputError(f"Every row of report {report.id} passed. Name the one to draft from.")
        worst = min(results, key=lambda result: (not result.forbidden, result.passed))
        case, run, failures, source = worst.case, worst.run, worst.failures, f"report {report.id}"
    click.echo(draft_scenario(case, run, failures, f"{source}, row {case.name}", agent).encode(), nl=False)


def _from_rows(source: str, row: str | None, given: Any) -> tuple["Case", "Run"]:
    from judge.files.formats import Rows
    from judge.files.read import Table, read_table
    from judge.running.dataset import Dataset
    from judge.store.database import Store

    table = read_table(source, encoding=given["encoding"])
    records = iter(table)
    first = next(records)
    rows: Rows = ((record.place, record.values) for record in chain([first], records))
    if first.values.keys() >= {"role", "content"}:  # the rows are the messages of one chat
        rows = iter([("the chat", {"messages": [message for _, message in rows]})])
    dataset = Dataset(Table(table.name, table.path, table.notes, rows), Store(), given)
    if row is None and len(dataset) > 1:
        raise InputError(f"{source} has {len(dataset):,} rows. Add the id or the number of one.")
    numbered = None
    for record, case, run in dataset:
        if row in (None, case.name):
            return case, run
        if row == str(record.position + 1):
            numbered = case, run
    if numbered is None:
        raise InputError(f"{source} has no row {row!r}. Give an id, or a number from 1 to {len(dataset):,}.")
    return numbered
