"""Which of several judges agrees best with the same labels."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from judge.calibration.fit import too_few_labels
from judge.calibration.measure import Measurement
from judge.calibration.report import JudgeComparison
from judge.common.unique_names import made_unique
from judge.stats.agreement import kappa_gain, kappa_of


def compare(judged: Sequence[Measurement], seed: int) -> JudgeComparison:
    names = [" on ".join(filter(None, [it.report.judge, it.report.model])) for it in judged]
    measured = dict(zip(made_unique(names, "{name} ({number})"), judged, strict=True))
    reports = {name: each.report for name, each in measured.items()}
    # A judge that scored nothing would leave no rows to compare the others on.
    measured = {name: each for name, each in measured.items() if len(each.sample)} or measured
    calibrated = all(each.fitted for each in measured.values())
    common = reduce(np.intersect1d, (each.sample.positions for each in measured.values()))
    verdicts = {}
    for name, each in measured.items():
        inside = np.isin(each.sample.positions, common)
        given = each.fitted.verdicts if calibrated and each.fitted else each.in_use
        verdicts[name] = given[inside]
        sample = each.sample.take(inside)
    best, behind = None, {}
    if too_few := too_few_labels(sample):
        lines = [f"These labels cannot show which judge is better: {too_few}."]
    else:
        best = max(verdicts, key=lambda name: kappa_of(sample.labels, verdicts[name]))
        behind = {
            name: kappa_gain(sample.labels, given, verdicts[best], groups=sample.groups, seed=seed)
            for name, given in verdicts.items()
            if name != best
        }
        state = "each calibrated" if calibrated else "each as it was given"
        value = kappa_of(sample.labels, verdicts[best])
        lines = [f"On {len(sample):,} rows, {state}, {best} agrees best with the labels: kappa {value:.2f}."]
        if close := [name for name, gap in behind.items() if (gap.low or 0) <= 0]:
            lines.append(f"Its lead over {' and '.join(close)} cannot be told from noise.")
    return JudgeComparison(
        headline=lines, rows=len(common), calibrated=calibrated, best=best, behind=behind, judges=reports
    )
