"""`judge calibrate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.calibration.report import CalibrationReport
    from judge.stats.rates import Gate

_OWN = ("scale", "pass_grade", "score_scale", "by", "false_pass_cost", "disagreements", "checks")
_BAND = ("max_error", "confidence", "send_on", "stage")
_BARS = ("min_kappa", "min_tpr", "min_tnr")


@click.command()
@click.argument("file")
@option("--save", metavar="FILE", help="Write the calibration here, as JSON.")
@flags.rubric
@flags.judge_kinds
@option("--model", "models", multiple=True, metavar="NAME", help="As for `score`; repeat it to compare.")
@option("--scores", multiple=True, metavar="COLUMN", help="Measure the scores that another tool made.")
@flags.score_scale
@flags.labels
@option("--by", multiple=True, metavar="COLUMN", help="Give the figures for each value of a column.")
@option("--disagreements", default=10, show_default=True, metavar="N", help="How many to list.")
@option("--min-kappa", type=flags.SHARE, metavar="VALUE", help="The kappa that the judge must reach.")
@flags.share("--min-tpr", "The share of good answers that must pass.")
@flags.share("--min-tnr", "The share of bad answers that must fail.")
@option(
    "--fuse",
    metavar="SIGNALS|none",
    help="What may be weighed with the score.  [default: criteria,substring,recall,checks]",
)
@option(
    "--false-pass-cost", type=float, metavar="N", help="Set the threshold: a false pass is N false fails."
)
@flags.share("--max-error", "Fit a band: abstain where more would be wrong.")
@flags.share("--confidence", "The chance that the band holds.  [default: 0.9]")
@flags.share("--send-on", "Fit a band that passes on this share of rows.")
@flags.count("--stage", "The stage of a cascade to fit.  [default: 1]")
@flags.calibration
@flags.checks
@flags.connection
@flags.rows
@flags.job
@exports.html
@flags.as_json
def calibrate(file: str, save: str | None, scores: tuple[str, ...], **given: Any) -> None:
    """Measure a judge against labels, and fit it.

    FILE has a `label` column (0/1, yes/no, pass/fail, true/false, or grades with --scale), or `labels` with
    one for each rater. The gates hold the judge as it is now or, with --save, as it is saved.

    \b
      judge calibrate starter --rubric correctness --save correctness.json
      judge calibrate scored.csv --scores judge_score --by topic --min-kappa 0.6
    """
    from judge.calibration import calibrate as api
    from judge.files.write import check_destination
    from judge.views.terminal.tables import gate_line

    models = given["models"] or [None]
    made = [judge for model in models for judge in flags.judges({**given, "model": model, "calibration": ()})]
    judges = flags.calibrated(made, given["calibration"])
    several = len(judges) + len(scores) > 1
    if given["models"] and not judges:
        raise click.UsageError("--model needs a --rubric to judge with.")
    if save and several:
        raise click.UsageError("--save writes one judge's calibration. Give one rubric and one model.")
    for read in filter(None, (file, given["labels_file"])) if save else ():
        check_destination(save or "", Path(read).expanduser())
    exports.check_html(given, file, save)
    options = flags.all_options(given, *_OWN, *_BAND)
    if given["fuse"] is not None:
        options["fuse"] = [name for name in given["fuse"].lower().replace(",", " ").split() if name != "none"]

    if several:
        comparison = api.compare_judges(judges, file, scores=scores, **options)
        reports = comparison.judges
    else:
        report = api.calibrate(next(iter(judges), None), file, scores=next(iter(scores), None), **options)
        reports = {"": report}
    gate, reason = _gate(reports, flags.pick(given, *_BARS), calibrated=bool(save))
    result = comparison if several else report
    output.show(result, given | {"html": None}, gate=gate, gate_reason=reason)
    if gate and not given["as_json"]:
        output.print_view(gate_line(gate, reason))
    exports.write_html(given, result, gate=(gate, reason))
    if save:
        report.save(save)
        say(f"Wrote {save}." + (f" Apply it with --calibration {save}" if judges else ""))
    unsure = any(each.unscored or each.raw.kappa.value is None for each in reports.values())
    sys.exit(output.GATE_CODES[gate] if gate else 3 if unsure else 0)


def _gate(
    reports: dict[str, "CalibrationReport"], bars: dict[str, Any], calibrated: bool
) -> tuple["Gate | None", str | None]:
    """Every judge must pass."""
    if all(bar is None for bar in bars.values()):
        return None, None
    found = {name: report.check(**bars, calibrated=calibrated) for name, report in reports.items()}
    worst = max((gate for gate, _ in found.values()), key=("passed", "inconclusive", "failed").index)
    reasons = (f"for {name}, {why}" if name else why for name, (gate, why) in found.items() if gate == worst)
    return worst, "; ".join(reasons)
