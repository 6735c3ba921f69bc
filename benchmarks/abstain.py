"""How much the embedded judge answers on TriviaQA under a bound on its error, and whether the bound holds.

Each split holds out a fifth of the questions, and fits a calibration and its band on the rest as
`judge calibrate --max-error` does. It exits 1 if under 80% is answered, or the bound breaks too often.
"""

import argparse
import asyncio
import sys
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from judge import Judge, Rubric
from judge.calibration.aim import Aim
from judge.calibration.band import fit_with_band
from judge.calibration.fit import CannotFit, fit
from judge.calibration.labelled import LabelledRows
from judge.calibration.observe import observe_judge
from judge.core.signals import Fusable
from judge.files.read import read_table
from judge.stats.rates import wilson
from judge.store.database import Store

AIM = Aim(max_error=0.05, confidence=0.9)
HELD_OUT, LEAST_ANSWERED = 0.2, 0.8


def trial(observed, seed):
    """The share of held-out rows that is answered, the error among those, and the error on the whole file."""
    sample = observed.sample
    groups = np.random.default_rng([seed, 1]).permutation(np.unique(sample.groups))
    held = np.isin(sample.groups, groups[: round(len(groups) * HELD_OUT)])
    fit_to = partial(fit, threshold=observed.threshold, fuse=get_args(Fusable), smooth=True, seed=seed)
    try:
        fitted = fit_with_band(sample.take(~held), AIM, fit_to, seed)
    except CannotFit:
        return 0, 0, 0
    scores = fitted.curve.scores(sample)
    answered = np.array([fitted.band.answers(score) for score in scores.tolist()])
    wrong = sample.passes(scores, fitted.threshold) != sample.labels
    if not answered[held].any():
        return 0, 0, 0
    scored = len(sample) / len(observed.rows)
    return answered[held].mean() * scored, wrong[answered & held].mean(), wrong[answered].mean()


def main(data, store, splits):
    rows = LabelledRows(read_table(data / "triviaqa.jsonl"), Store(store), {})
    observed = asyncio.run(observe_judge(Judge(Rubric.load("correctness"), "local"), rows, {}))
    with threadpool_limits(1):
        answered, held_out, whole = np.array([trial(observed, seed) for seed in range(splits)]).T
    broken = wilson(int((held_out > AIM.max_error).sum()), splits)
    figures = {
        "Held-out rows answered, on average": f"{answered.mean():.1%}",
        "Splits with no band, which count as none answered": f"{(answered == 0).sum()} of {splits}",
        "Wrong among the answered, on average": f"{held_out[answered > 0].mean():.1%}",
        "Splits with over 5% wrong on the held-out rows": broken.show(".1%"),
        "Splits with over 5% wrong on the whole file": f"{(whole > AIM.max_error).mean():.1%}",
    }
    print(
        "| Figure | Value |", "|---|---|", *(f"| {name} | {it} |" for name, it in figures.items()), sep="\n"
    )
    return answered.mean() >= LEAST_ANSWERED and broken.low <= 1 - AIM.confidence


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds triviaqa.jsonl")
    parser.add_argument("--store", default=".judge/judge.db", help="where the judge's replies are cached")
    parser.add_argument("--splits", type=int, default=200)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
