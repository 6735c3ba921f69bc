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
from judge.calibration.band import fit_with_band
from judge.calibration.band_options import BandOptions
from judge.calibration.collect import collect_from_judge
from judge.calibration.fit import CannotFit, fit
from judge.calibration.labelled_rows import LabelledRows
from judge.files.read import read_table
from judge.jobs.job import Job
from judge.score_map.signals import Fusable
from judge.stats.rates import wilson

BOUND = BandOptions(max_error=0.05, confidence=0.9)
HELD_OUT, LEAST_ANSWERED = 0.2, 0.8


def trial(collected, seed):
    """The share of held-out rows that is answered, the error among those, and the error on the whole file."""
    sample = collected.sample
    groups = np.random.default_rng([seed, 1]).permutation(np.unique(sample.groups))
    held = np.isin(sample.groups, groups[: round(len(groups) * HELD_OUT)])
    fit_to = partial(fit, threshold=collected.threshold, fuse=get_args(Fusable), smooth=True, seed=seed)
    try:
        fitted = fit_with_band(sample.take(~held), BOUND, fit_to, seed)
    except CannotFit:
        return 0, 0, 0
    scores = fitted.curve.scores(sample)
    answered = np.array([fitted.band.answers(score) for score in scores.tolist()])
    wrong = sample.passes(scores, fitted.threshold) != sample.labels
    if not answered[held].any():
        return 0, 0, 0
    scored = len(sample) / len(collected.rows)
    return answered[held].mean() * scored, wrong[answered & held].mean(), wrong[answered].mean()


async def collect(path, store):
    judge = Judge(Rubric.load("correctness"), "local")
    async with Job({"store": store}, [judge]) as job:
        return await collect_from_judge(job, judge, LabelledRows(read_table(path), job.store, {}))


def main(data, store, splits):
    collected = asyncio.run(collect(data / "triviaqa.jsonl", store))
    with threadpool_limits(1):
        answered, held_out, whole = np.array([trial(collected, seed) for seed in range(splits)]).T
    broken = wilson(int((held_out > BOUND.max_error).sum()), splits)
    figures = {
        "Held-out rows answered, on average": f"{answered.mean():.1%}",
        "Splits with no band, which count as none answered": f"{(answered == 0).sum()} of {splits}",
        "Wrong among the answered, on average": f"{held_out[answered > 0].mean():.1%}",
        "Splits with over 5% wrong on the held-out rows": broken.show(".1%"),
        "Splits with over 5% wrong on the whole file": f"{(whole > BOUND.max_error).mean():.1%}",
    }
    print(
        "| Figure | Value |", "|---|---|", *(f"| {name} | {it} |" for name, it in figures.items()), sep="\n"
    )
    return answered.mean() >= LEAST_ANSWERED and broken.low <= 1 - BOUND.confidence


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds triviaqa.jsonl")
    parser.add_argument("--store", default=".judge/judge.db", help="where the judge's replies are cached")
    parser.add_argument("--splits", type=int, default=200)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
