"""How often a whole tuning claims a gain when 20 candidates are each exactly as good as the start.

python benchmarks/tuning_noise.py [TRIALS]
"""

import random
import sys
from statistics import fmean

from judge import Judge, ScriptedModel, Tuning
from judge.stats.rates import wilson

ROWS, ACCURACY = 180, 0.8


def trial(seed, per_group):
    """The rows of a group are right or wrong together, which is the hardest case for the test."""

    def noisy(call):
        rubric, material = (message["content"] for message in call.messages)
        label, group, _ = material.splitlines()[-2].split()
        right = random.Random(f"{seed} {group} {rubric}").random() < ACCURACY
        return {"reason": "", "score": float((label == "1") == right)}

    rows = [
        {"output": f"{n % 2} {n // per_group} {n}", "group": n // per_group, "label": n % 2}
        for n in range(ROWS)
    ]
    tuning = Tuning(Judge("The start.", ScriptedModel(noisy)), rows, seed=seed)
    best = tuning.search([f"Wording {n}" for n in range(20)]).best
    report = tuning.finish(probe_rows=0)
    return report.proven, best.validation.accuracy.value, report.test and report.test.winner.accuracy.value


trials = int(sys.argv[1]) if sys.argv[1:] else 100
for per_group in (1, 3):
    claimed, validation, test = zip(*(trial(seed, per_group) for seed in range(trials)), strict=True)
    print(
        f"{per_group} to a group: a gain claimed in {wilson(sum(claimed), trials).show('.1%')} of {trials} "
        f"trials. The winner scores {fmean(validation):.1%} on validation and "
        f"{fmean(filter(None, test)):.1%} on test.",
        flush=True,
    )
