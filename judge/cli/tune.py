"""`judge tune`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.common.errors import InputError
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.core.rubric import Rubric
    from judge.judging.base import BaseJudge
    from judge.models.base import Model
    from judge.tuning.tuning import Tuning

DISAGREEMENTS_SHOWN = 20
_ONE_RUBRIC = "Give the one rubric to start from, with --rubric or --rubric-text, or else --draft."
_STEPS = ("try", "versions", "disagreements", "restore", "finish", "report")
# The step that each flag belongs to. None is the search.
_ONLY_WITH: dict[str, tuple[str | None, ...]] = {
    **dict.fromkeys(("candidate", "writer", "draft", "all_notes"), (None,)),
    **dict.fromkeys(("version", "unseen_only"), (None, "finish")),
    "save": (None, "finish", "restore", "report"),
    "html": (None, "finish", "report"),
}
writer_flags = flags.together(
    option("--writer", metavar="MODEL", help="A model that drafts and rewrites the rubric."),
    option("--writer-api-base", metavar="URL", help="The writer's server.  [default: --api-base]"),
    option("--writer-price", callback=flags.read_price, metavar="IN,OUT", help="The writer's --price."),
)


@click.command()
@click.argument("file")
@flags.rubric
@option(
    "--save", metavar="FILE.yaml", help="Finish, and write the rubric here with its calibration beside it."
)
@option("--candidate", multiple=True, metavar="NAME|FILE", help="A rubric for the search to try; repeat it.")
@writer_flags
@flags.switch("--draft", "First turn the labellers' notes into criteria. It needs no --rubric.")
@flags.switch("--all-notes", "Draft from the test rows' notes too, which then count as shown.")
@option("--rounds", type=click.IntRange(min=0), default=10, show_default=True, help="Rounds of rewriting.")
@option("--max-calls", type=click.IntRange(min=0), metavar="N", help="A hard limit on this command's calls.")
@option("--try", metavar="NAME|FILE", help="Try one rubric, with --note, and see what it fixed and broke.")
@flags.switch("--versions", "List the versions.")
@flags.switch("--disagreements", "List the train rows that the current version gets wrong.")
@option(
    "--restore", type=int, metavar="N", help="Make a version the current one; --save writes it, untested."
)
@flags.switch("--finish", "Compare the winner with the start on the test rows, with no search.")
@flags.switch("--report", "Show the last --finish again; it uses no test rows.")
@option("--version", type=int, metavar="N", help="Finish with this one.  [default: the best on validation]")
@flags.switch("--unseen-only", "Leave out the test rows that were shown or used before.")
@option("--probe-rows", default=20, show_default=True, metavar="N", help="How many to probe the winner on.")
@flags.one_model
@flags.calibration
@flags.connection
@flags.labels
@flags.rows
@flags.job
@exports.html
@flags.as_json
def tune(file: str, **given: Any) -> None:
    """Improve a rubric against labels, and prove the gain.

    FILE has a `label` column, and may have the labellers' reasons in `note`. --rubric is always the starting
    rubric: with it, the model and the file's name (or --name), each command picks up the same work.

    \b
    Search, then finish:
      judge tune rows.csv --rubric start.yaml --candidate other.yaml --save tuned.yaml
    With no rubric, from the notes:
      judge tune rows.csv --draft --model openai/gpt-6-luna --save tuned.yaml
    Or step by step:
      judge tune rows.csv --rubric start.yaml --disagreements
      judge tune rows.csv --rubric start.yaml --try edited.yaml --note "fail evasions"
      judge tune rows.csv --rubric start.yaml --finish --save tuned.yaml
    """
    from judge.common.atomic import write_text
    from judge.core.rubric import Rubric
    from judge.tuning.report import commented, destinations
    from judge.tuning.tuning import BASELINE, Tuning

    step, save, as_json = _step(given), given["save"], given["as_json"]
    if given["all_notes"] and not given["draft"]:
        raise click.UsageError("--all-notes goes with --draft.")
    judges = flags.judges(flags_of_judge(given))
    if from_notes := not judges and bool(given["draft"] or step):
        judges = [judge_from_flags(BASELINE, given)]
    if len(judges) != 1:
        raise click.UsageError(_ONE_RUBRIC)
    written = destinations(save, Path(file).expanduser()) if save else ()
    exports.check_html(given, file, *given["candidate"], *map(str, written))
    candidates, writer = list(map(Rubric.load, given["candidate"])), writer_of(given)
    tuning = Tuning(judges[0], file, **flags.all_options(given, "scale", "pass_grade", "max_calls"))
    if from_notes and step and len(tuning.versions) == 1:
        raise click.UsageError(_ONE_RUBRIC)

    if step == "try":
        output.show(tuning.try_rubric(Rubric.load(given["try"]), given["note"] or given["try"]), given)
    elif step == "versions":
        _print_versions(tuning, as_json)
    elif step == "disagreements":
        _print_disagreements(tuning, as_json)
    elif step == "restore":
        output.show(version := tuning.restore(given["restore"]), given)
        if save:
            text = commented(tuning.rubric_of(version.number), [f"untested: Version {version.number}."])
            write_text(save, text)
            say(f"Wrote {save}.")
    elif step == "report":
        if (report := tuning.report) is None:
            raise InputError("This tuning has not been finished. Finish it with --finish.")
        output.show(report, given)
        if save:
            say(f"Wrote {' and '.join(map(str, report.save(save)))}.")
    else:
        wrote = None
        if step is None:
            choices = flags.pick(given, "draft", "all_notes", "rounds")
            search = tuning.search(candidates, writer=writer, **choices)
            wrote = search.writer
            if search.draft and save and not as_json:
                output.show(search.draft, given | {"html": None})
            if len(tuning.versions) == 1 and not (candidates or writer):
                say("There was nothing to try. Give --candidate FILE, --try FILE or --writer MODEL.")
        if step or save:
            choices = flags.pick(given, "version", "unseen_only", "probe_rows")
            output.show(tuning.finish(save, **choices), given)
            if written:
                say(f"To use it, with the same model: --rubric {written[0]}")
        else:
            output.show(search, given)
            say("The test rows are still unseen. To prove the gain, add --finish --save FILE.yaml.")
        sys.exit(3 if wrote and wrote.failed and not wrote.proposed else 0)


def _step(given: flags.Flags) -> str | None:
    named = {name for name, value in given.items() if value is not False and value not in (None, ())}
    steps = [name for name in _STEPS if name in named]
    if len(steps) > 1:
        raise click.UsageError(f"Give --{steps[0]} and --{steps[1]} in separate commands.")
    step = next(iter(steps), None)
    for name, allowed in _ONLY_WITH.items():
        if name in named and step not in allowed:
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with --{step}.")
    return step


def flags_of_judge(given: flags.Flags) -> flags.Flags:
    """The flags for the judge. The embedded judge has no server, so --api-base is then the writer's."""
    embedded = given["writer"] and (given["model"] or "").partition(":")[0] == "local"
    return {**given, "api_base": None} if embedded else given


def judge_from_flags(rubric: "Rubric", given: flags.Flags) -> "BaseJudge":
    """For a rubric that no flag named."""
    from judge.judging.judge import Judge

    given = flags_of_judge(given)
    return flags.adjusted([Judge(rubric, **flags.judge_arguments(given))], given)[0]


def writer_of(given: flags.Flags) -> "Model | None":
    from judge.models.choose import choose_model

    if not given["writer"]:
        return None
    return choose_model(
        given["writer"],
        api_base=given["writer_api_base"] or given["api_base"],
        price=given["writer_price"] or (given["price"] if given["writer"] == given["model"] else None),
        timeout=given["timeout"],
        via=given["via"],
    )


def _print_versions(tuning: "Tuning", as_json: bool) -> None:
    from judge.views.terminal.tuning import versions_view

    current = tuning.current.number
    if as_json:
        versions = [it.model_dump(mode="json") for it in tuning.versions]
        output.print_json({"current": current, "versions": versions})
    else:
        output.print_view(versions_view(tuning.versions, current))


def _print_disagreements(tuning: "Tuning", as_json: bool) -> None:
    from judge.views.terminal.tuning import view
    from judge.views.terminal.widgets import plain

    rows, number = tuning.disagreements(), tuning.current.number
    if as_json:
        output.print_json({"version": number, "disagreements": [row.model_dump(mode="json") for row in rows]})
    else:
        more = f" The worst {DISAGREEMENTS_SHOWN} follow; --json has all." * (len(rows) > DISAGREEMENTS_SHOWN)
        lead = plain(f"Train rows that version {number} gets wrong: {len(rows):,}.{more}", "bold")
        output.print_view(lead, *map(view, rows[:DISAGREEMENTS_SHOWN]))
