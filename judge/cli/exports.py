"""The files that a command can write about its report: --save, --html, --junit and --markdown."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from judge.cli.flags import Flags, option, together
from judge.common.atomic import write_text
from judge.common.errors import InputError

if TYPE_CHECKING:
    from judge.reports.comparing import Comparison
    from judge.reports.report import Report

html = option("--html", metavar="FILE", help="Write a page here, as one self-contained file.")
for_ci = together(
    html,
    option("--junit", metavar="FILE", help="Write JUnit XML here."),
    option("--markdown", metavar="FILE", help="Write a summary here. - is stdout, for appending with >>."),
)
files = together(option("--save", metavar="FILE", help="Write the whole report here, as JSON."), for_ci)


def check(flags: Flags, *inputs: str | None, baseline: str | None = None, html_only: bool = False) -> None:
    """Runs before any paid call. Only --save may write over a file that is read, and only the `baseline`."""
    from judge.files.write import check_destination

    if flags.get("as_json") and flags.get("out") == "-":
        raise click.UsageError("--json and `--out -` both want stdout. Give --out a file.")
    keys = ("html",) if html_only else ("save", "html", "junit", "markdown")
    wanted = {f"--{key}": flags[key] for key in keys if flags.get(key) is not None}
    stdout = [flag for flag, path in wanted.items() if path == "-"]
    if stdout and stdout != ["--markdown"]:
        raise click.UsageError(f"{stdout[0]} cannot write to stdout. Give it a file.")
    if stdout and (flags["as_json"] or flags.get("out") == "-"):
        raise click.UsageError("`--markdown -` needs stdout to itself. Give it a file.")
    read = [path for key in ("rubric", "calibration", "judge_files") for path in flags.get(key, ())]
    read += [*inputs, flags.get("checks"), flags.get("labels_file")]
    what = "a file that the command uses" if html_only else "an input"
    taken = {_real(path): what for path in filter(None, read)}
    taken |= {_real(flags["store"]): "the store"}
    taken |= {_real(flags["out"]): "the file of --out"} if flags.get("out") else {}
    for flag, path in wanted.items():
        if path != "-":
            check_destination(path)
            if _real(path) in taken or (baseline and flag != "--save" and _real(path) == _real(baseline)):
                what = taken.get(_real(path), "the baseline")
                raise InputError(f"{flag} {path} would write over {what}. Choose another name.")
            taken[_real(path)] = f"the file of {flag}"


def check_html(flags: Flags, *others: str | None) -> None:
    """For a command with no other flag of these. `others` are the files that it reads or writes."""
    check(flags, *others, html_only=True)


def write_html(flags: Flags, result: object, **extras: Any) -> None:
    if flags.get("html"):
        from judge.views.html.page import write_page

        write_page(flags["html"], result, **extras)


def takes_stdout(flags: Flags) -> bool:
    return "-" in (flags.get("markdown"), flags.get("out"))


def write(flags: Flags, report: "Report | None", comparison: "Comparison | None" = None) -> None:
    if report is not None:
        if flags["save"]:
            report.save(flags["save"])
        write_html(flags, report, comparison=comparison)
    if flags["junit"]:
        from judge.views.junit import junit

        write_text(flags["junit"], junit(report, comparison))
    if flags["markdown"]:
        from judge.views.markdown import markdown

        _write_markdown(flags["markdown"], markdown(report, comparison))


def _write_markdown(path: str, text: str) -> None:
    shared = os.environ.get("GITHUB_STEP_SUMMARY")
    if path == "-":
        click.echo(text.encode(), nl=False)
    elif shared and _real(shared) == _real(path):
        # Other commands of the step write there too.
        with Path(shared).open("ab") as file:
            file.write(f"\n{text}".encode())
    else:
        write_text(path, text)


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111  (pathlib raises for an unknown user)
