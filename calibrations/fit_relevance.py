"""Fits the heads of both relevance rubrics: `python calibrations/fit_relevance.py DATA_FOLDER`."""

import asyncio
import sys
from collections import Counter

import built_rows
import numpy as np
from heads import fit_head, out_of_fold, save_head
from remember import entails, remember_vectors
from ship import ship

from judge.judging.embedded import relevance
from judge.judging.embedded.question import shortened
from judge.stats.agreement import agreement


def features_of(name, row, text):
    [reading] = asyncio.run(relevance.read_texts(name, shortened(row["input"]), [text], entails))
    return reading.features


def fit(name, rows, texts):
    features = [features_of(name, row, text) for row, text in zip(rows, texts, strict=True)]
    labels, groups = np.array([row["label"] for row in rows]), [row["group"] for row in rows]
    # The built rows count as much as the public ones: only they have on-topic text that is no answer.
    counts = Counter(row["set"] == "built" for row in rows)
    weights = [len(rows) / len(counts) / counts[row["set"] == "built"] for row in rows]
    settings = {"signs": dict.fromkeys(features[0], 1)}
    chances = out_of_fold(features, labels, groups, weights, **settings)
    save_head(fit_head(features, labels, weights, **settings), relevance.HEADS[name])
    print(f"{name}, out of fold:")
    for part in dict.fromkeys(row["set"] for row in rows):
        chosen = np.array([row["set"] == part for row in rows])
        found = agreement(labels[chosen], chances[chosen] >= 0.5, chances[chosen])
        print(f"  {part}, {chosen.sum()} rows: AUC {found.auc}, kappa {found.kappa}")
    for kind in dict.fromkeys(row["kind"] for row in rows if "kind" in row):
        passed = [chance >= 0.5 for row, chance in zip(rows, chances, strict=True) if row.get("kind") == kind]
        print(f"  {kind}: {sum(passed)} of {len(passed)} pass", flush=True)
    return chances


def main(folder):
    remember_vectors()
    stated = [
        (row, relevance.stated_parts(row["output"], row["input"])) for row in built_rows.relevance(folder)
    ]
    rows, chances = [], []
    for name in ("answer", "short"):
        chosen = [(row, parts) for row, parts in stated if parts and relevance.kind_of(parts) == name]
        rows += [row for row, _ in chosen]
        chances += list(fit(name, [row for row, _ in chosen], ["\n\n".join(parts) for _, parts in chosen]))
    ship("relevance", rows, chances, "answers paired with their own and with other questions")
    rows = built_rows.context_relevance(folder)
    chances = fit("context", rows, [row["context"][0] for row in rows])
    ship("context-relevance", rows, chances, "clapnq and model-written passages")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
