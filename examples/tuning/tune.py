"""Tunes "Is the answer correct?" for the embedded judge, with no key.

python examples/tuning/tune.py [FILE]

FILE has labelled answers with references. Without it, the generated rows beside this script are used.
"""

import sys
from pathlib import Path

from judge import Judge, Rubric, Tuning

HERE = Path(__file__).parent
rows = sys.argv[1] if sys.argv[1:] else HERE / "rows.jsonl"

tuning = Tuning(Judge(Rubric.load(HERE / "start.yaml"), "local"), rows, progress=True)
print("\nThe start's worst mistake:", *tuning.disagreements()[:1], sep="\n", end="\n\n")

tuning.search([Rubric.load(HERE / f"{name}.yaml") for name in ("same", "mentions", "follows")])
print(tuning.finish(save="tuned.yaml"))
