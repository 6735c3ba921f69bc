"""Ships a scorer's calibration from its out-of-fold scores, and tries the scorer on the fresh rows."""

from pathlib import Path

import built_rows
from remember import remember_pairs

from judge import Judge, Rubric, calibrate, score_dataset
from judge.score_map.calibration import shipped_calibrations
from judge.score_map.parts import ConfusionMatrix


def ship(rubric, rows, scores, source, min_score=None):
    """With `min_score`, scores stay as they are and pass from there. Without, they become chances."""
    scored = [
        {"label": row["label"], "group": row["group"], "score": float(score)}
        for row, score in zip(rows, scores, strict=True)
    ]
    report = calibrate(None, scored, scores="score", fuse=[], min_score=min_score, disagreements=0)
    judge = Judge(Rubric.load(rubric), "local", calibration=None)
    own = {
        "judge": rubric,
        "model": "local",
        "fingerprint": judge.fingerprint,
        "parts": judge.parts,
        "source": source,
    }
    if min_score is not None:
        raw = report.raw
        own |= {
            "map": None,
            "threshold": min_score,
            "counts": ConfusionMatrix(tp=raw.tp, fn=raw.fn, tn=raw.tn, fp=raw.fp),
        }
        own |= {"agreement": {name: getattr(raw, name) for name in report.calibration.agreement}}
    calibration = report.calibration.model_copy(update=own)
    calibration.save(Path(__file__).with_name(f"{rubric}.json"))
    shipped_calibrations.cache_clear()
    print(calibration)
    try_fresh_rows(rubric)


def try_fresh_rows(rubric):
    remember_pairs()
    rows = built_rows.fresh(rubric)
    if not rows:
        return
    results = list(score_dataset(rows, Judge(Rubric.load(rubric), "local")))
    for label, kind, status in ((1, "good", "passed"), (0, "bad", "failed")):
        right = [it.status == status for row, it in zip(rows, results, strict=True) if row["label"] == label]
        print(f"{rubric}, fresh rows: {sum(right)} of {len(right)} {kind} ones {status}", flush=True)
