"""`judge datasets`."""

from typing import Any

import click
from click import option

from judge.cli import flags, output
from judge.common.errors import InputError, suggest


@click.command()
@click.argument("name", required=False)
@option("--out", metavar="FILE", help="Write the rows of that dataset here; - is stdout.")
@flags.as_json
def datasets(name: str | None, out: str | None, as_json: bool) -> None:
    """List the labelled datasets, or describe one.

    A name works wherever a file does. Public data is downloaded at its first use.

    \b
      judge score begin --rubric groundedness --limit 50
      judge datasets nq301 --out nq301.csv
    """
    from judge.files.read import read_table
    from judge.files.write import check_writable, write_table
    from judge.views.terminal.widgets import table

    listed = _listed()
    if out and (as_json or not name):
        raise click.UsageError("--out takes a dataset's name and no --json: judge datasets NAME --out FILE")
    if name and (name := name.lower()) not in listed:
        raise InputError(f"There is no dataset named {name!r}. {suggest(name, listed)}")
    if name and out:
        check_writable(out)
        rows = [record.values for record in read_table(name)]
        write_table(out, list(rows[0]), rows)
    elif as_json:
        output.print_json(listed[name] if name else {"datasets": list(listed.values())})
    elif name:
        facts = listed[name] | {"files": "\n".join(map(" ".join, listed[name]["files"].items()))}
        output.print_view(table("", "", rows=[fact for fact in facts.items() if fact[1] != ""]))
    else:
        shown = ("name", "rows", "task", "licence", "credit")
        output.print_view(
            table(*shown, rows=[[it[key] for key in shown] for it in listed.values()], right=[1])
        )


def _listed() -> dict[str, dict[str, Any]]:
    from judge.common.shipped import shipped
    from judge.files.catalogue import catalogue

    listed: dict[str, dict[str, Any]] = {
        name: {
            "name": name,
            "task": "Rows for a first run and for examples",
            "rows": len(path.read_bytes().splitlines()),
            "files": {},
            "licence": "Part of this package",
            "credit": "Model-labelled",
            "downloaded": True,
        }
        for name, path in shipped("datasets", ".jsonl").items()
    }
    for name, entry in catalogue().items():
        listed[name] = {**entry.model_dump(), "origin": entry.origin, "downloaded": entry.downloaded}
    return listed
