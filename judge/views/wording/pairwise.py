"""The sentences and tables of a pairwise report."""

from judge.common.text import plural
from judge.pairs.report import PairwiseReport
from judge.views.wording.common import NEXT, SURE, TRUST, Explanation
from judge.views.wording.tables import FigureCell, Section


def explain(report: PairwiseReport) -> Explanation:
    decided = report.p_value is not None and report.p_value < 0.05
    sure = "The gap is more than chance would give." if decided else "Chance alone could give this gap."
    trust = "No labels check it in this report."
    if report.agreement.value is not None:
        trust = f"It agrees with the labels on {report.agreement.show('.0%')} of pairs."
    if report.flip_rate.value:
        trust += f" On {report.flip_rate.value:.0%} of pairs its pick changes when the answers swap places."
    if report.unscored:
        step = f"Read why {plural(report.unscored, 'pair')} got no verdict, fix that, and run it again."
    elif decided:
        step = "Read some pairs that the winner won, to see that you agree."
    else:
        step = "Judge more pairs, or choose on other grounds, such as cost."
    return {NEXT: step} if report.win_rate.value is None else {SURE: sure, TRUST: trust, NEXT: step}


def outcomes(report: PairwiseReport) -> dict[str, int]:
    return {"a wins": report.wins_a, "b wins": report.wins_b, "tie": report.ties, "unscored": report.unscored}


def measures_table(report: PairwiseReport) -> Section:
    named = {
        "Position bias: picks of the answer shown first (50% is fair)": report.position_bias,
        "Pairs whose two orders disagree, counted as ties": report.flip_rate,
        "Length bias: wins of the longer answer": report.length_bias,
        "The same in the labels": report.label_length_bias,
        "Agreement with the labels": report.agreement,
        "The same where neither is a tie": report.agreement_without_ties,
    }
    rows = [(name, FigureCell(figure, ".1%")) for name, figure in named.items() if figure.value is not None]
    return Section("How far to trust the judge", ["measure", "share"], rows)
