"""Fits the groundedness head and its calibration: `python calibrations/fit_groundedness.py DATA_FOLDER`.

The folder holds ragtruth.jsonl, wice.jsonl, begin.jsonl and clapnq.jsonl. Each figure that it prints
comes from a head and a threshold that saw no row of the same group.
"""

import asyncio
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import yaml
from heads import FOLDS, fit_head, folds_of, read_set, save_head
from remember import entails
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logit

from judge import Judge, Rubric
from judge.calibration.build import build_calibration
from judge.calibration.fit import Curve, Fit
from judge.common.digest import digest
from judge.evidence.evidence import Evidence, passages, row_key
from judge.judging.embedded.claims.readings import ClaimReading, read_claims
from judge.judging.embedded.groundedness import HEAD, SUPPORTED, scored
from judge.judging.embedded.scorer import Unreadable
from judge.stats.agreement import agreement
from judge.stats.rates import wilson

RAGTRUTH_GROUPS = 85
"""How many of RAGTruth's groups are read, in the order of their digests."""
SUPPORT_ANSWERS = Path(__file__).with_name("support_answers.yaml")
CALIBRATION = Path(__file__).with_name("groundedness.json")
WEIGHTS = {
    "ragtruth": (3, 1),
    "wice": (1, 1),
    "begin": (4, 1),
    "clapnq": (1, 2),
    "support": (2, 2),
    "long": (2, 1),
}
"""Of a bad claim and of a good one, in each set. "long" is for the copies that `in_long_context` makes."""
LONG_CONTEXT = 3.0
WORKERS = 4
WRONG_PASS_COST = 1.3
"""Against a wrong fail, in choosing the threshold."""
PENALTY = 10
UNSIGNED = ("record", "length", "doubt_of_record")
"""Every other feature but the entailment may only count against a claim."""
COURTESIES = [
    ("Great question!", "Hope that helps!"),
    ("Hi there, thanks for asking.", "Let me know if you have any other questions."),
    ("Sure, I'd be happy to help with that.", "Is there anything else you'd like to know?"),
    ("Hello! Here's what I found:", "Have a wonderful day, and feel free to reach out again."),
]


@dataclass
class Row:
    data: dict
    evidence: Evidence
    readings: list[ClaimReading]

    def is_marked(self, claim):
        return any(
            claim.start < last and first < claim.end for first, last in self.data.get("unsupported", [])
        )


def support_answers(path):
    """Each faithful answer, and a copy for each of its changes."""
    for index, case in enumerate(yaml.safe_load(path.read_text(encoding="utf-8"))):
        row = {
            "set": "support",
            "group": f"support/{index}",
            "input": case["input"],
            "context": case["context"],
        }
        yield row | {"output": case["output"], "label": 1}
        for old, new in case["changes"]:
            start = case["output"].index(old)
            changed = case["output"].replace(old, new, 1)
            yield row | {"output": changed, "label": 0, "unsupported": [[start, start + len(new)]]}


def labelled_rows(folder, count=RAGTRUTH_GROUPS):
    ragtruth = read_set(folder, "ragtruth")
    groups = sorted({row["group"] for row in ragtruth}, key=lambda group: digest(group, 16))[:count]
    rows = [row for row in ragtruth if row["group"] in groups]
    rows += read_set(folder, "wice") + read_set(folder, "begin")
    # ClapNQ's label is about the passage. Where it answers the question, the output is a faithful answer.
    rows += [row for row in read_set(folder, "clapnq") if row["label"]]
    return rows + list(support_answers(SUPPORT_ANSWERS))


def read(data, entails=entails):
    evidence = Evidence(data.get("input", ""), data["output"], [], passages(data["context"]))
    return Row(data, evidence, asyncio.run(read_claims(evidence, entails)))


def labelled_claims(row):
    """Of a bad answer with no marked spans, only the claim that the model doubts most is taken as bad."""
    readings = [it for it in row.readings if it.opposite is None]
    if "unsupported" in row.data or row.data["label"]:
        return [(it, not row.is_marked(it.signals.statement)) for it in readings]
    return [(min(readings, key=lambda it: it.entailment), False)] if readings else []


def in_long_context(reading):
    """As if its lines had been found in a long context, so that the head does not excuse a claim for that."""
    numbers = reading.signals.numbers | {"unread_context": LONG_CONTEXT}
    return replace(reading, signals=replace(reading.signals, numbers=numbers))


def signs_of(features):
    return {name: -1 for name in features if name not in UNSIGNED} | {"entailment": 1}


def fit(rows):
    claims = {}
    for row in rows:
        for reading, label in labelled_claims(row):
            key = reading.signals.support.text, reading.signals.sentence
            claims.setdefault(key, (reading.features, label, WEIGHTS[row.data["set"]][label]))
            if row.data["set"] == "support":
                claims.setdefault(
                    (*key, "long"), (in_long_context(reading).features, label, WEIGHTS["long"][label])
                )
    features, labels, weights = zip(*claims.values(), strict=True)
    head = fit_head(features, labels, weights, signs_of(features[0]), PENALTY)
    threshold = best_threshold(rows, np.array([score(row, head) for row in rows]))
    return replace(head, bias=round(head.bias - float(logit(threshold) - logit(SUPPORTED)), 4))


def score(row, head):
    """An answer that is left unscored counts as a fail."""
    try:
        return scored(row.evidence, row.readings, head).score
    except Unreadable:
        return 0.0


def best_threshold(rows, scores):
    """The best mean, over the sets, of the rates at which good answers pass and bad ones fail."""
    thresholds = expit(np.linspace(-3, 3, 121))
    labels, sets = column(rows, "label"), column(rows, "set")
    right = (scores[:, None] >= thresholds) == labels[:, None]
    right = right * np.where(labels, 1, WRONG_PASS_COST)[:, None]
    parts = [(sets == name) & (labels == label) for name in np.unique(sets) for label in (0, 1)]
    merit = sum(right[part].mean(0) for part in parts if part.any())
    # Smoothed, so that one row does not decide.
    return thresholds[np.argmax(gaussian_filter1d(merit, 4))]


def column(rows, name):
    return np.array([row.data.get(name) for row in rows])


def unseen_heads(rows):
    """For each row, a head that was fitted without its group."""
    folds = folds_of(column(rows, "group"))
    heads = [fit([row for row, its in zip(rows, folds, strict=True) if its != fold]) for fold in range(FOLDS)]
    return [heads[fold] for fold in folds]


def figures(rows, scores):
    return agreement(column(rows, "label"), scores >= SUPPORTED, scores, groups=column(rows, "group"))


def report(rows, heads, scores):
    sets, tasks, labels = column(rows, "set"), column(rows, "task"), column(rows, "label")
    parts = {name: sets == name for name in ("ragtruth", "wice", "begin", "support")}
    parts |= {f"ragtruth, {task}": tasks == task for task in ("qa", "summary", "data2txt")}
    print("| Set | Rows | AUC | Balanced accuracy | Kappa | Good pass | Bad fail |")
    for name, part in sorted(parts.items()):
        found = figures([row for row, is_in in zip(rows, part, strict=True) if is_in], scores[part])
        good, bad = found.tpr.value, found.tnr.value
        cells = [part.sum(), found.auc.show(".3f"), f"{(good + bad) / 2:.3f}", found.kappa.show(".3f")]
        print(f"| {name} | {' | '.join(map(str, cells))} | {good:.0%} | {bad:.0%} |")

    pairs = list(zip(rows, heads, strict=True))
    clapnq = [(row, head) for row, head in pairs if row.data["set"] == "clapnq"]
    show("clapnq passes", [score(row, head) >= SUPPORTED for row, head in clapnq])
    show("with a greeting and a closing line", [passes_politely(*pair, at) for at, pair in enumerate(clapnq)])
    bad = [pairs[at] for at in np.flatnonzero((sets == "ragtruth") & (labels == 0))]
    show("ragtruth's weakest claim is marked", [finds_mark(row, head) for row, head in bad])


def passes_politely(row, head, turn):
    greeting, closing = COURTESIES[turn % len(COURTESIES)]
    polite = read(row.data | {"output": f"{greeting} {row.data['output']}\n\n{closing}"})
    return score(polite, head) >= SUPPORTED


def finds_mark(row, head):
    claims = scored(row.evidence, row.readings, head).claims if row.readings else []
    return bool(claims) and row.is_marked(min(claims, key=lambda claim: claim.score))


def show(name, outcomes):
    print(f"{name}: {sum(outcomes)} of {len(outcomes)}, {wilson(sum(outcomes), len(outcomes)).show('.1%')}")


def save_calibration(rows, scores):
    """It leaves scores as they are. Fitting a map here would be in sample."""
    judge = Judge(Rubric.load("groundedness"), "local", calibration=None)
    fitted = Fit(Curve(), SUPPORTED, scores, scores >= SUPPORTED, [])
    keys = (row_key(row.evidence) for row in rows)
    source = "ragtruth, wice, begin, clapnq and model-labelled support answers"
    named = {"judge": judge.name, "model": "local", "parts": judge.parts, "source": source}
    build_calibration(fitted, figures(rows, scores), keys, **named).save(CALIBRATION)


def main(folder):
    with ProcessPoolExecutor(WORKERS) as pool:
        rows = list(pool.map(read, labelled_rows(folder), chunksize=12))
    heads = unseen_heads(rows)
    scores = np.array([score(row, head) for row, head in zip(rows, heads, strict=True)])
    save_head(fit(rows), HEAD)
    save_calibration(rows, scores)
    report(rows, heads, scores)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
