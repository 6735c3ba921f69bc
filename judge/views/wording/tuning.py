"""The sentences and tables of a tuning's results."""

from collections.abc import Iterator

from judge.common.text import dollars, plural
from judge.stats.agreement_figures import Agreement
from judge.tuning.report import TOLERATED_SHARE, Draft, Plan, ProbeChange, Proof, Search, TuningReport
from judge.views.wording.calibration import commonest_mistake
from judge.views.wording.common import COMMONEST, NEXT, TRUST, Explanation
from judge.views.wording.tables import BadgeCell, FigureCell, Section

VALIDATION_CAVEAT = "The winner is chosen on validation, so its accuracy there is likely to be too high."
DIFF_TITLE = "From the start to the winner"
UNPLACED = "Notes that no criterion covers"
_NEXT = {
    "improved": "Keep it with `--save`, and score with that rubric.",
    "unproven": "Label new rows, and finish again with `--unseen-only`.",
    "contaminated": "Label new rows, and finish again with `--unseen-only`.",
    "regressed": "Keep the starting rubric, and read the winner's mistakes before another try.",
    "unchanged": "Read the mistakes, and try a rubric that corrects them.",
}


def explain(report: TuningReport, steps: dict[str, str] = _NEXT) -> Explanation:
    """`steps` says what to do after each finding."""
    winner = next(it for it in report.versions if it.number == report.winner)
    trust, step = [], steps[report.finding]
    if test := report.test:
        trust.append(f"The winner agrees with {test.winner.accuracy.show('.0%')} of the test labels.")
    if fooled := fooled_by(report):
        counts = ", ".join(f"{name} on {it.winner:,} of {it.rows:,}" for name, it in fooled.items())
        trust.append(f"Probes, which are made-up bad answers, fool it: {counts}.")
        if report.finding == "improved":
            step = "Before you rely on it, say in the rubric that such answers fail, and run `judge probe`."
    mistake = commonest_mistake(winner.train)
    return {TRUST: " ".join(trust), COMMONEST: mistake and f"{mistake[:-1]} on the train rows.", NEXT: step}


def fooled_by(report: TuningReport) -> dict[str, ProbeChange]:
    """The probes that fool the winner, whether or not they fooled the start too."""
    return {name: it for name, it in report.probes.items() if it.winner > TOLERATED_SHARE * it.rows}


def cost(calls: int, usd: float | None) -> str:
    return f"{plural(calls, 'call')}, cost {dollars(usd)}."


def detectable_gain(plan: Plan) -> str:
    if not plan.detectable_gain:
        return "There are too few test labels to show a gain of any size."
    return (
        f"These labels can show a gain in accuracy of about {plan.detectable_gain:.0%} or more. "
        "A smaller one is likely to stay unproven."
    )


def plan_notes(plan: Plan) -> Iterator[str]:
    yield detectable_gain(plan)
    if plan.shown:
        yield f"Test rows that were already shown, in a calibration report or as examples: {plan.shown:,}."
    if plan.tested:
        yield f"Test rows that an earlier finish used: {plan.tested:,}. See --unseen-only."
    yield from filter(None, [plan.problem, *plan.notes])


def splits_table(plan: Plan) -> Section:
    rows = [(split, it.rows, it.passes, it.groups, it.unlabelled) for split, it in plan.splits.items()]
    return Section(
        f"Tuning {plan.name}, on {plan.source}", ["", "labels", "pass", "groups", "unlabelled"], rows
    )


def draft_summary(draft: Draft) -> str:
    count = len(draft.rubric.criteria)
    criteria = "1 criterion" if count == 1 else f"{count:,} criteria"
    by = f", by {draft.writer}" if draft.writer else ""
    return f"Drafted {criteria} from {plural(draft.read, 'note')}{by}"


def draft_table(draft: Draft) -> Section:
    behind = [(it.name, it.question, draft.behind.get(it.name, [])) for it in draft.rubric.criteria]
    behind += [("(none)", UNPLACED, draft.unplaced)] * bool(draft.unplaced)
    rows = [
        (name, question, len(noted), ", ".join([*(it.name for it in noted[:5]), *["..."] * bool(noted[5:])]))
        for name, question, noted in behind
    ]
    return Section(
        draft_summary(draft), ["criterion", "question", "notes", "rows"], rows, " ".join(draft.notes)
    )


def search_summary(search: Search) -> str:
    return f"Version {search.best.number} leads on validation. Only the test rows can show a gain."


def test_sides(test: Proof) -> dict[str, Agreement]:
    return {"start, as given": test.as_given, "start, refitted": test.start, "winner": test.winner}


def report_tables(report: TuningReport) -> Iterator[Section]:
    if test := report.test:
        rows = [
            (name, FigureCell(it.accuracy, ".1%"), FigureCell(it.kappa), FigureCell(it.auc))
            for name, it in test_sides(test).items()
        ]
        gains = FigureCell(report.gain, "+.1%"), FigureCell(test.kappa_gain, "+.2f"), FigureCell(None)
        title = f"Test rows: {test.fixed:,} fixed, {test.broken:,} broken, p = {test.p_value:.2g}"
        note = "The gain is the winner's over the refitted start."
        yield Section(title, ["", "accuracy", "kappa", "AUC"], [*rows, ("gain", *gains)], note)
    worse = dict.fromkeys(fooled_by(report), "fooled")
    worse |= dict.fromkeys(report.easier_to_fool, "easier to fool")
    fooled = [
        (name, it.rows, it.start, it.winner, BadgeCell("failed", worse.get(name, "")))
        for name, it in report.probes.items()
    ]
    yield Section("Rows on which a probe fooled the judge", ["probe", "rows", "start", "winner", ""], fooled)
