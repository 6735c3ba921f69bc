"""Compares entailment models as the reader of the groundedness scorer.

    python benchmarks/entailment_models.py DATA_FOLDER [--claims N]

Each model reads the same claims beside the same lines of context: N from each set, half of them unsupported.
The AUC is of the model alone, and of the scorer's head refitted on that model, out of fold.
It downloads 1.7 GB.
"""

import argparse
import asyncio
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "calibrations"))

import numpy as np
from fit_groundedness import PENALTY, labelled_claims, labelled_rows, read, signs_of
from heads import out_of_fold
from remember import entails, log_odds
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from judge.judging.embedded import nli
from judge.judging.embedded.downloads import Download, prepared
from judge.judging.embedded.nli.convert import convert
from judge.judging.embedded.nli.deberta import Deberta
from judge.judging.embedded.t5 import model_files, serving

RAGTRUTH_GROUPS = 30
SETS = ("ragtruth", "wice", "begin", "support")
CROSS_ENCODER = Download(
    repository="cross-encoder/nli-deberta-v3-base",
    revision="main",
    files=("config.json", "tokenizer.json", "model.safetensors"),
    sha256="",
    megabytes=738,
)
PROMPT = "Premise: {}\nHypothesis: {}\nDoes the premise entail the hypothesis? yes or no"


def flan_t5():
    engine = serving.load(None, model_files.DEFAULT_WEIGHTS)

    def chance(pair):
        return engine.score_batch([engine.tokens(PROMPT.format(*pair))])[0]

    def read_pairs(pairs):
        with ThreadPoolExecutor(engine.workers) as pool:
            return logit(np.clip(list(pool.map(chance, pairs)), 1e-4, 1 - 1e-4))

    return read_pairs


def cross_encoder():
    return partial(log_odds, Deberta(prepared(f"benchmark-nli-graph{nli.GRAPH}", CROSS_ENCODER, convert)))


MODELS = {
    "Word overlap and values, with no model": lambda: lambda pairs: [0.0] * len(pairs),
    "google/flan-t5-base": flan_t5,
    CROSS_ENCODER.repository: cross_encoder,
    nli.DOWNLOAD.repository: lambda: lambda pairs: asyncio.run(entails(pairs)),
}


async def unread(pairs):
    return [0.0] * len(pairs)


def sample(folder, count):
    """Rows that are bad with no marked claim are left out, unless they have just one claim."""
    claims = {(name, label): {} for name in SETS for label in (False, True)}
    for data in labelled_rows(folder, RAGTRUTH_GROUPS):
        row = read(data, unread)
        if data["set"] in SETS and (data["label"] or "unsupported" in data or len(row.readings) == 1):
            for reading, label in labelled_claims(row):
                claims[data["set"], label].setdefault(reading.signals.sentence, (reading, label, data))
    rng = random.Random(0)
    return [claim for found in claims.values() for claim in rng.sample(list(found.values()), count // 2)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", default="../shared/data")
    parser.add_argument("--claims", type=int, default=60)
    given = parser.parse_args()
    readings, labels, rows = zip(*sample(given.folder, given.claims), strict=True)
    labels, sets = np.array(labels), np.array([row["set"] for row in rows])
    pairs = [(it.signals.support.text, it.signals.sentence) for it in readings]

    def aucs(scores):
        return [roc_auc_score(labels[sets == name], np.asarray(scores)[sets == name]) for name in SETS]

    print(f"| Model | Alone, mean | With the head: {' | '.join(SETS)} | Mean |")
    for name, load in MODELS.items():
        log_odds = load()(pairs)
        features = [
            replace(it, entailment=odds).features for it, odds in zip(readings, log_odds, strict=True)
        ]
        groups = [row["group"] for row in rows]
        fitted = aucs(out_of_fold(features, labels, groups, signs=signs_of(features[0]), penalty=PENALTY))
        alone = log_odds if any(log_odds) else [-it["lacking_share"] for it in features]
        cells = " | ".join(f"{auc:.3f}" for auc in [np.mean(aucs(alone)), *fitted, np.mean(fitted)])
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
