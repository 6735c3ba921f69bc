"""Fits the model of small talk: `python calibrations/fit_small_talk.py DATA_FOLDER`.

Run fit_groundedness.py afterwards. The model sees none of the rows on which that script measures.
"""

import json
import random
import sys

import built_rows
import numpy as np
from fit_groundedness import labelled_rows
from heads import read_set
from remember import remember_vectors

from judge.judging.embedded.claims import small_talk_model
from judge.judging.embedded.claims.statements import statements
from judge.judging.embedded.claims.terms import words
from judge.training.fit import fit_and_test

PUBLIC_CLAIMS = {"ragtruth": 300, "triviaqa": 60}


def public_claims(folder):
    measured, draw = {row["group"] for row in labelled_rows(folder)}, random.Random(0)
    for name, count in PUBLIC_CLAIMS.items():
        rows = [row for row in read_set(folder, name) if row["group"] not in measured]
        found = {it.text for row in rows for it in statements(row["output"])}
        yield from draw.sample(
            sorted(it for it in found if 2 < len(words(it)) <= small_talk_model.LONGEST), count
        )


def checked(text, learned):
    return {at for it in statements(text, learned=learned) for at in range(it.start, it.end)}


def hidden_marks(rows):
    """The marked spans that lose words which are checked without the model."""
    for row in rows:
        lost = checked(row["output"], learned=False) - checked(row["output"], learned=True)
        spans = (span for span in row["unsupported"] if lost.intersection(range(*span)))
        yield from (row["output"][first:last] for first, last in spans)


def main(folder):
    remember_vectors()
    talk, friendly = built_rows.lines("small_talk")
    texts = [*talk, *friendly, *public_claims(folder)]
    rows = np.arange(len(texts))
    weights, chances = fit_and_test(list(map(small_talk_model.features_of, texts)), rows < len(talk), rows)
    small_talk_model.WEIGHTS.write_text(json.dumps(weights.model_dump(), indent=1) + "\n", encoding="utf-8")
    parts = np.split(chances >= small_talk_model.SURE, [len(talk), len(talk) + len(friendly)])
    for name, sure in zip(("small talk", "friendly claims", "public claims"), parts, strict=True):
        print(f"Out of fold, {name} that the model alone sets aside: {sure.sum()} of {len(sure)}")
    marked = [row for row in read_set(folder, "ragtruth") if row["unsupported"]]
    hidden = list(hidden_marks(marked))
    total = sum(len(row["unsupported"]) for row in marked)
    print(f"RAGTruth's marked spans that it hides: {len(hidden)} of {total}", *hidden, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
