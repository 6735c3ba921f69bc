"""`judge themes`."""

import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output

if TYPE_CHECKING:
    from judge.themes.report import Themes

_OWN = ("model", "api_base", "via", "timeout", "price", "max_themes", "sample", "seed")


@click.command()
@click.argument("report", default="last")
@flags.count("--max-themes", "At most N themes.  [default: 12]")
@option("--out", metavar="FILE", help="Write the rows here, each failure with its theme as a tag.")
@option("--criterion", metavar="THEME", help="Print a draft criterion for a theme: its number or tag.")
@option("--scenarios", metavar="THEME", help="Print draft scenarios from a theme's typical rows.")
@flags.count("--sample", "Only N failures, drawn at random.")
@flags.seed
@flags.one_model
@flags.server
@flags.spending
@flags.store
@exports.html
@flags.as_json
def themes(report: str, **given: Any) -> None:
    """Group a report's failures by what went wrong.

    It needs no key. With a chat --model, the model names the themes and assigns each row.

    \b
      judge themes last
      judge themes last --model openai/gpt-6-luna --out tagged.csv
      judge themes last --scenarios 1 >> suite.yaml
    """
    from judge.files.write import check_writable
    from judge.reports.report import Report
    from judge.themes.find import find_themes

    out = given["out"]
    if sum(map(bool, (given["as_json"], out == "-", given["criterion"], given["scenarios"]))) > 1:
        raise click.UsageError("--json, --criterion, --scenarios and `--out -` each want stdout. Give one.")
    exports.check_html(given, report)
    stored = Report.load(report, given["store"])
    if out:
        check_writable(out, Path(report))
    found = find_themes(stored, **flags.pick(given, *_OWN), **flags.spending_options(given))
    if out:
        found.export(out)
    if given["criterion"] or given["scenarios"]:
        exports.write_html(given, found)
        click.echo(_draft(found, given["criterion"], given["scenarios"]), nl=False)
    else:
        output.show(found, given)
    sys.exit(0 if found.complete else 3)


def _draft(found: "Themes", criterion: str | None, scenarios: str | None) -> str:
    import yaml

    given = criterion or scenarios or ""
    numbers = {str(at + 1): at for at in range(len(found.themes))}
    which = numbers.get(given, given)
    if scenarios:
        return found.scenarios(which)
    fields = [found[which].criterion().model_dump(exclude_defaults=True)]
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)
    return indent(f"# A draft for a rubric's `criteria`. Edit it before you rely on it.\n{text}", "  ")
