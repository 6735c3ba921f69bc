"""Whether the kappa that `calibrate` reports is what the saved calibration gives on new rows."""

import sys

import numpy as np
from scipy.special import expit

from judge import calibrate
from judge.stats.agreement import kappa_of


def draw(random, groups, size=4):
    """A lenient judge. The rows of a group share a pass rate and a bias of the judge's."""
    group = np.arange(groups * size) // size
    labels = random.random(len(group)) < random.beta(3, 2, groups)[group]
    noise = 0.6 * random.normal(size=groups)[group] + 0.8 * random.normal(size=len(group))
    return group, labels, expit(2 * labels + 0.5 + noise)


def main(trials):
    random = np.random.default_rng(0)
    _, new_labels, new_scores = draw(random, 5000)
    for groups in (25, 100):
        found = []
        for _ in range(trials):
            rows = [
                {"group": g, "label": y, "score": s} for g, y, s in zip(*draw(random, groups), strict=True)
            ]
            report = calibrate(None, rows, scores="score")
            if fitted := report.calibration:
                passed = np.array([fitted.score(score) >= fitted.threshold for score in new_scores.tolist()])
                true, said = kappa_of(new_labels, passed), report.calibrated.kappa
                found.append((said.value, true, said.low <= true <= said.high))
        said, true, covered = np.mean(found, axis=0)
        print(
            f"{groups * 4} labels, {len(found)} trials: reported {said:.3f}, on new rows {true:.3f}, "
            f"inside the interval {covered:.1%}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
