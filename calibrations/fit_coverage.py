"""Fits the head of `completeness` and `context-recall`: `python calibrations/fit_coverage.py DATA_FOLDER`.

The built rows say which claims are present. RAGChecker's raters say which of two answers holds more of them.
"""

import asyncio
import sys

import built_rows
import numpy as np
from heads import folds_of, read_set, save_head
from remember import entails, remember_vectors
from scipy.optimize import minimize
from ship import ship

from judge.judging.embedded import coverage
from judge.judging.embedded.head import Head
from judge.judging.embedded.question import shortened

NAMES = ("entailment", "cosine", "words")
RATERS_WEIGHT = 2
PENALTY = 0.02
MIN_SCORE = 0.65


def seek(row, texts):
    return asyncio.run(coverage.find_claims(row["reference"], shortened(row["input"]), texts, entails))


def score(sought, head):
    return coverage.overall(sought, coverage.claim_scores(sought, head)) if sought else 0


def lead_of_b(pair, head):
    return score(pair["b"], head) - score(pair["a"], head)


def fit(pairs, built):
    claims = [
        (it.features, held) for row in built for it, held in zip(row["sought"], row["held"], strict=True)
    ]
    held = np.array([held for _, held in claims])

    def head_of(values):
        return Head(round(values[0], 9), dict(zip(NAMES, values[1:4].round(9).tolist(), strict=True)))

    def loss(values):
        head = head_of(values)
        log_odds = np.array([head.log_odds(features) for features, _ in claims])
        misses = np.array([values[4] * lead_of_b(pair, head) - pair["preference"] for pair in pairs])
        of_claims = (np.logaddexp(0, log_odds) - held * log_odds).sum()
        return of_claims + RATERS_WEIGHT * misses @ misses + PENALTY * values[1:4] @ values[1:4]

    bounds = [(None, None), *[(0, None)] * 4]
    return head_of(minimize(loss, [-4, 0.5, 4, 4, 3], bounds=bounds, options={"eps": 1e-5}).x.round(4))


def main(folder):
    remember_vectors()
    pairs = [
        {"group": row["group"], "preference": np.mean(row["completeness_preference"])}
        | {side: seek(row, [row[f"output_{side}"]]) for side in "ab"}
        for row in read_set(folder, "ragchecker")
    ]
    answers = [row | {"sought": seek(row, [row["output"]])} for row in built_rows.coverage("output")]
    contexts = [row | {"sought": seek(row, row["context"])} for row in built_rows.coverage("context")]
    rows = [*pairs, *answers, *contexts]
    for row, fold in zip(rows, folds_of([row["group"] for row in rows]), strict=True):
        row["fold"] = fold
    heads = {
        fold: fit(*([row for row in each if row["fold"] != fold] for each in (pairs, answers)))
        for fold in {row["fold"] for row in rows}
    }
    leads = [lead_of_b(pair, heads[pair["fold"]]) for pair in pairs]
    pearson = np.corrcoef(leads, [pair["preference"] for pair in pairs])[0, 1]
    print(f"ragchecker, out of fold: Pearson {pearson:.3f}")
    save_head(fit(pairs, answers), coverage.HEAD)
    for rubric, built in (("completeness", answers), ("context-recall", contexts)):
        scores = [score(row["sought"], heads[row["fold"]]) for row in built]
        ship(rubric, built, scores, "model-written support answers", MIN_SCORE)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
