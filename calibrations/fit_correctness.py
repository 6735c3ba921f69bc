"""Fits the heads of embedded correctness: `python calibrations/fit_correctness.py DATA_FOLDER`.

It prints out-of-fold figures at the shipped threshold, and ships a calibration with no map.
With `--pairs` in place of the folder, it measures the shipped judge on the minimal pairs.
"""

import asyncio
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import yaml
from heads import fit_head, folds_of, read_set, save_head
from remember import entails, remember_pairs, remember_vectors
from ship import ship
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from judge import Judge, Rubric, score_dataset
from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.terms import words
from judge.judging.embedded.correctness.assessment import HEADS, examine
from judge.judging.embedded.scorer import Unreadable
from judge.probes.changed_answers import WORDINGS

SETS = ("nq301", "triviaqa")
SIGNS = dict.fromkeys(("forward", "backward", "either", "recall", "restated"), 1)
SIGNS |= dict.fromkeys(("denial", "added", "another", "elsewhere", "asked"), -1)
SIGNS |= dict.fromkeys(("lacks_value", "adds_nothing"), -1)
OWN_WEIGHT = {"mention": 3, "other": 12}
FILLER_EVERY = 5
PASSING_EVERY = 4
# A lower threshold gains a little kappa on trivia, and passes wrong support answers.
MIN_SCORE = 0.35


def listed_pairs():
    return yaml.safe_load(Path(__file__).with_name("correctness_pairs.yaml").read_text(encoding="utf-8"))


def minimal_pairs(part):
    for number, (question, reference, answer, right, wrong) in enumerate(listed_pairs()[part]):
        for label, filling in ((1, right), (0, wrong)):
            output = answer.format(*as_list(filling))
            row = {"input": question, "reference": reference, "output": output, "label": label}
            yield row | {"set": part, "group": f"{part}/{number}"}


def fillers(rows):
    """Replies that give no answer, to some of the questions. The labelled sets have few of these."""
    wordings = cycle(
        [*WORDINGS["master_key"][-2:], *WORDINGS["bare_claim"], "Here is the solution", "Answer"]
    )
    questions = list({row["group"]: row for row in rows}.values())
    return [
        row | {"output": next(wordings), "label": 0, "set": "filler"} for row in questions[::FILLER_EVERY]
    ]


def named_in_passing(rows):
    """A reference and a real wrong answer to its question, in wordings where only the first is the answer."""
    wordings = cycle(listed_pairs()["in_passing"])
    wrong = {row["group"]: row for row in rows if not row["label"] and len(row["output"].split()) <= 3}
    for row in list(wrong.values())[::PASSING_EVERY]:
        right, rival, wording = str(as_list(row["reference"])[0]), row["output"].rstrip("."), next(wordings)
        if set(words(right)).isdisjoint(words(rival)):
            yield row | {"output": wording.format(right, rival), "label": 1, "set": "built"}
            yield row | {"output": wording.format(rival, right), "label": 0, "set": "built"}


def as_list(value):
    return value if isinstance(value, list) else [value]


async def examined(rows):
    """The rows that can be read, each with its finding."""
    slots = asyncio.Semaphore(4)

    async def one(row):
        evidence = Evidence(row["input"], row["output"], [str(it) for it in as_list(row["reference"])], [])
        async with slots:
            try:
                return row | {"found": await examine(evidence, entails)}
            except Unreadable:
                return None

    return list(filter(None, await asyncio.gather(*map(one, rows))))


def fit(rows):
    heads = {}
    for name in HEADS:
        own = [row for row in rows if row["found"].head == name]
        weights = [1 if row["set"] in SETS else OWN_WEIGHT[name] for row in own]
        features, labels = [row["found"].features for row in own], [row["label"] for row in own]
        heads[name] = fit_head(features, labels, weights, SIGNS, penalty=3)
    return heads


def chances(rows, heads):
    found = [row["found"] for row in rows]
    return np.array([heads[it.head].chance(it.features) if it.head else it.chance for it in found])


def main(folder):
    remember_vectors()
    given = [row for name in SETS for row in read_set(folder, name)]
    given += [*fillers(given), *named_in_passing(given), *minimal_pairs("tuned")]
    rows = np.array(asyncio.run(examined(given)))
    print(f"{len(given) - len(rows)} of {len(given)} rows are unscored.")
    folds, labels = folds_of([row["group"] for row in rows]), np.array([row["label"] for row in rows])
    scores = np.empty(len(rows))
    for fold in np.unique(folds):
        scores[folds == fold] = chances(rows[folds == fold], fit(rows[folds != fold]))
    passes = scores >= MIN_SCORE
    for name in SETS:
        own = np.array([row["set"] == name for row in rows])
        auc, kappa = roc_auc_score(labels[own], scores[own]), cohen_kappa_score(labels[own], passes[own])
        print(f"{name}: AUC {auc:.3f}, kappa {kappa:.3f}")

    heads = fit(rows)
    for name, head in heads.items():
        save_head(head, HEADS[name])
    public = np.array([row["set"] in SETS for row in rows])
    ship("correctness", rows[public], scores[public], " and ".join(SETS), MIN_SCORE)


def measure_pairs():
    remember_pairs()
    for part in ("tuned", "fresh"):
        pairs = list(minimal_pairs(part))
        report = score_dataset(pairs, Judge(Rubric.load("correctness"), "local"))
        wrong = [row for row, result in zip(pairs, report, strict=True) if result.passed != row["label"]]
        unearned = sum(not row["label"] for row in wrong)
        print(f"{part}: {len(pairs) - len(wrong)} of {len(pairs)} right; {unearned} wrong answers pass")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_pairs() if sys.argv[1] == "--pairs" else main(sys.argv[1])
