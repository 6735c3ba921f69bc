"""The flags that commands share, and the Python arguments that they become."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from judge.common.errors import InputError, suggest
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.core.rubric import Rubric
    from judge.jobs.options import JobOptions, RowOptions
    from judge.judging.base import BaseJudge
    from judge.models.base import Price

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]
SHARE = click.FloatRange(0, 1)
COUNT = click.IntRange(min=1)
POSITIVE = click.FloatRange(min=0, min_open=True)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def switch(name: str, help: str) -> Callable[[F], F]:
    return click.option(name, is_flag=True, help=help)


def count(name: str, help: str) -> Callable[[F], F]:
    return click.option(name, type=COUNT, metavar="N", help=help)


def share(name: str, help: str) -> Callable[[F], F]:
    return click.option(name, type=SHARE, metavar="SHARE", help=help)


def _pairs(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} must have the form {flag.metavar}.")
    return dict(pair.split("=", 1) for pair in given)


def _min_scores(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    """By judge; the one for all judges has no name."""
    return {name: SHARE(bar, flag, context) for name, _, bar in (it.rpartition("=") for it in given)}


def read_price(_: click.Context, __: click.Parameter, given: str | None) -> "Price | None":
    if given is None:
        return None
    from judge.models.base import Price

    try:
        prices = [float(part) for part in given.split(",")]
        if all(0 <= price < float("inf") for price in prices):
            return Price(*prices)
    except (ValueError, TypeError):
        pass
    raise click.BadParameter("give dollars per million tokens, such as 0.15,0.6 or 0.15,0.6,0.075.")


option = click.option
store = option("--store", default=".judge/judge.db", show_default=True, metavar="PATH", help="The store.")
as_json = option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
checks = option(
    "--checks", metavar="FILE", help="What is expected of every row: YAML with a scenario's keys."
)
min_pass_rate = share("--min-pass-rate", "The share that must pass.")
by = option("--by", multiple=True, metavar="COLUMN", help="Break the pass rate down by a column, or `tags`.")
slices = together(by, switch("--every-slice", "Apply the gate to each slice of --by too."))

rubric = together(
    option("--rubric", multiple=True, metavar="NAME|FILE", help="A rubric; repeat it for several judges."),
    option("--rubric-text", multiple=True, metavar="TEXT", help="A rubric in plain words."),
    option("--instructions", metavar="TEXT", help="Further instructions for the judge."),
)
one_model = option(
    "--model", metavar="NAME", help="A litellm name, or `local`.  [default: JUDGE_MODEL, else local]"
)
server = together(
    option("--api-base", metavar="URL", help="The address of your own server or gateway."),
    option(
        "--via",
        type=click.Choice(["auto", "litellm"]),
        default="auto",
        help="`litellm` turns the direct route off.",
    ),
    option("--timeout", type=POSITIVE, metavar="SECONDS", help="For one attempt.  [default: 120]"),
    option(
        "--price", callback=read_price, metavar="IN,OUT[,CACHED[,WRITE]]", help="Dollars per million tokens."
    ),
)
connection = together(
    server,
    option("--set", "settings", multiple=True, callback=_pairs, metavar="KEY=VALUE", help="A model setting."),
    option("--max-call-cost", type=POSITIVE, metavar="USD", help="A cap on one verdict."),
)
calibration = option(
    "--calibration",
    multiple=True,
    metavar="FILE|auto|none",
    help="A saved calibration; repeat it for several judges.  [default: auto, a shipped one if it fits]",
)
judge_kinds = together(
    option(
        "--judge",
        "judge_files",
        multiple=True,
        metavar="FILE",
        help="A judge in YAML: a panel, a cascade, your own function.",
    ),
    switch("--logprobs", "Score by the probabilities of the grade's token."),
    count("--samples", "Ask N times, and take the mean."),
)
judge = together(rubric, judge_kinds, one_model, calibration, connection)
only = option(
    "--only",
    type=click.Choice(["passed", "failed", "incomplete", "unscored", "abstained", "split"], False),
    help="Only these rows. On `split` ones, a panel's members disagree.",
)
bom = switch("--bom", "Start CSV output with a byte-order mark, for Excel.")
seed = option("--seed", default=0, show_default=True, metavar="N", help="The seed of any random draw.")
score_scale = option("--score-scale", metavar="LOW-HIGH", help="Their scale, such as 1-5.  [default: 0-1]")
labels = together(
    option("--scale", metavar="LOW-HIGH", help="The labels are grades on this scale, such as 1-5."),
    option(
        "--pass-grade",
        type=float,
        metavar="GRADE",
        help="The lowest grade that passes.  [default: the first above the middle]",
    ),
)
spending = together(
    option(
        "--max-cost", type=click.FloatRange(min=0), metavar="USD", help="A cap on the job, across resumes."
    ),
    count("--concurrency", "How many to grade at once."),
    option("--rpm", type=POSITIVE, metavar="N", help="At most this many requests a minute."),
    option("--tpm", type=POSITIVE, metavar="N", help="At most this many tokens a minute."),
    switch("--no-cache", "Ask the model afresh."),
)
job = together(
    option(
        "--min-score",
        multiple=True,
        callback=_min_scores,
        metavar="[JUDGE=]SCORE",
        help="The score that passes.",
    ),
    spending,
    option(
        "--engine",
        type=click.Choice(["local", "ray"]),
        default="local",
        help="`ray` spreads the judge's calls over a Ray cluster.",
    ),
    option(
        "--ray-address", metavar="HOST:PORT", help="The cluster.  [default: RAY_ADDRESS, else a local Ray]"
    ),
    option("--name", metavar="TEXT", help="A name to find the report by."),
    option("--note", metavar="TEXT", help="A note to keep with the report."),
    store,
)
reading = together(
    option(
        "--map",
        multiple=True,
        callback=_pairs,
        metavar="FIELD=COLUMN",
        help="Use a column as a field; FIELD= unmaps.",
    ),
    option("--completed", multiple=True, metavar="VALUE", help="A status that means that a run completed."),
    option(
        "--encoding", default="utf-8", show_default=True, metavar="NAME", help="The file's text encoding."
    ),
    option("--span", metavar="NAME", help="In traces, grade each span of this name; * matches any text."),
)
rows = together(
    reading,
    option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: the first with data]"),
    option("--totals", type=click.Choice(["skip", "keep"]), help="What to do with rows that may be totals."),
    option("--labels-file", metavar="FILE", help="Take the labels from this file, joined by id."),
    count("--limit", "Only the first N rows."),
    count("--sample", "Only N rows, drawn at random."),
    seed,
)


def pick(flags: Flags, *names: str) -> Flags:
    return {name: flags[name] for name in names}


def row_options(flags: Flags) -> "RowOptions":
    names = ("map", "completed", "encoding", "sheet", "totals", "labels_file", "limit", "sample", "seed")
    return cast("RowOptions", pick(flags, *names, "span"))


def spending_options(flags: Flags) -> Flags:
    renamed = {"cache": not flags["no_cache"], "max_cost_usd": flags["max_cost"], "progress": True}
    return pick(flags, "store", "concurrency", "rpm", "tpm") | renamed


def job_options(flags: Flags) -> "JobOptions":
    own = pick(flags, "engine", "ray_address", "name", "note") | {"min_score": flags["min_score"].get("")}
    return cast("JobOptions", spending_options(flags) | own)


def all_options(flags: Flags, *own: str) -> Flags:
    """Of a command that runs a job on rows. `own` are further flags, whose arguments have the same name."""
    return {**row_options(flags), **job_options(flags), **pick(flags, *own)}


def judge_arguments(flags: Flags) -> Flags:
    """The arguments of a Judge, except its rubric."""
    from judge.loading.handwritten import parse_yaml

    return {
        **pick(flags, "model", "instructions", "api_base", "via", "timeout", "price"),
        "settings": {key: parse_yaml(value, f"--set {key}") for key, value in flags["settings"].items()},
        "max_call_cost_usd": flags["max_call_cost"],
        **{name: flags[name] for name in ("logprobs", "samples") if flags.get(name)},
    }


def overrides(flags: Flags) -> Flags:
    """Those of a Judge's arguments that were given, and so override a file."""
    return {key: value for key, value in judge_arguments(flags).items() if value and value != "auto"}


def rubrics(flags: Flags) -> list["Rubric"]:
    from judge.core.rubric import Rubric

    return [*map(Rubric.load, flags["rubric"]), *map(Rubric, flags["rubric_text"])]


def judges(flags: Flags) -> list["BaseJudge"]:
    from judge.core.rubric import Rubric
    from judge.judging.judge import Judge

    for name in flags["rubric"] if flags.get("calibration") == () else ():
        beside = f"{os.path.splitext(name)[0]}.calibration.json"  # noqa: PTH122
        if os.path.isfile(beside) and not Rubric.load(name).tuned:  # noqa: PTH113
            say(f"{beside} is not used. To apply it, give --calibration {beside}.")
    made = [Judge(rubric, **judge_arguments(flags)) for rubric in rubrics(flags)]
    return adjusted([*made, *judges_in_files(flags)], flags)


def judges_in_files(flags: Flags) -> list["BaseJudge"]:
    if not flags.get("judge_files"):
        return []
    from judge.judging.spec import load_judge

    return [load_judge(path, **overrides(flags)) for path in flags["judge_files"]]


def adjusted(judges: Sequence["BaseJudge"], flags: Flags) -> list["BaseJudge"]:
    """With the minimum scores and calibrations that the flags give them."""
    bars, names = flags["min_score"], [judge.name for judge in judges]
    for name in filter(None, bars):
        if name not in names:
            raise InputError(f"--min-score names {name!r}, which is not a judge here. {suggest(name, names)}")
    copies = list(map(copy, judges))
    for judge in copies:
        judge.min_score = bars.get(judge.name, judge.min_score)
    return calibrated(copies, flags.get("calibration", ()))


def calibrated(judges: Sequence["BaseJudge"], choices: Sequence[str]) -> list["BaseJudge"]:
    """Each file goes to the judge that it was fitted for. `auto` or `none` holds for the other judges."""
    from judge.score_map.calibration import Calibration

    words = [choice.lower() for choice in choices if choice.lower() in ("auto", "none")]
    judges = [judge.with_calibration(words[-1]) if words else judge for judge in judges]
    chosen: dict[tuple[int, str], str] = {}
    for path in (choice for choice in choices if choice.lower() not in words):
        if not judges:
            raise InputError(f"--calibration {path} has no judge to apply to. Give its --rubric too.")
        saved = Calibration.load(path)
        # When none fits, the nearest judge is the one to say what changed.
        parts = [judge.part_for(saved) for judge in judges]
        likeness = [
            (
                judge.parts == saved.parts,
                judge.parts.get("rubric") == saved.parts.get("rubric"),
                judge.name == saved.judge,
            )
            for judge in parts
        ]
        nearest = likeness.index(max(likeness))
        saved.require_fit(parts[nearest].name, parts[nearest].parts, path)
        if (place := (nearest, saved.fingerprint)) in chosen:
            raise InputError(f"{chosen[place]} and {path} both calibrate {parts[nearest].name!r}. Give one.")
        chosen[place] = path
        judges[nearest] = judges[nearest].with_calibration(saved)
    return judges
