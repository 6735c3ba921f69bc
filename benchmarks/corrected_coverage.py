"""How often the corrected pass rate's interval holds the true rate, on NQ301 with GPT-4 as the judge.

    python benchmarks/corrected_coverage.py [FILE] [--labels 100] [--draws 1000]

It exits 1 unless random labels give at least 93% coverage, with intervals narrower than the labels alone.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from statistics import fmean

from judge.files.read import read_table
from judge.stats.corrected import Cells, from_error_rates, from_random_labels, singles, total
from judge.stats.rates import wilson

CELL = {(1, 1): "tp", (1, 0): "fn", (0, 0): "tn", (0, 1): "fp", (None, 1): "passed", (None, 0): "failed"}


def grouped(rows, labelled):
    """`rows` are (group, label, verdict), and only the labels at the positions in `labelled` are seen."""
    groups = defaultdict(Counter)
    for position, (group, label, verdict) in enumerate(rows):
        groups[group][CELL[label if position in labelled else None, verdict]] += 1
    return Counter(Cells(**cells) for cells in groups.values())


def intervals(rows, size, rng):
    """Each method's interval on one draw of labels, and the rate that it is meant to hold."""
    truth = fmean(label for _, label, _ in rows)
    groups = grouped(rows, set(rng.sample(range(len(rows)), size)))
    cells = total(groups)
    yield "The judge alone", wilson(cells.tp + cells.fp + cells.passed, len(rows)), truth
    yield "Random labels alone", wilson(cells.tp + cells.fn, size), truth
    yield "Random labels, corrected", from_random_labels(singles(cells)).rate, truth
    yield "Random labels, corrected by group", from_random_labels(groups).rate, truth

    # The file's rate is fixed. Drawing its questions afresh also tests the doubt over which were asked.
    questions = defaultdict(list)
    for group, *marks in rows:
        questions[group].append(marks)
    drawn = rng.choices(list(questions.values()), k=len(questions))
    fresh = [(group, *marks) for group, answers in enumerate(drawn) for marks in answers]
    groups = grouped(fresh, set(rng.sample(range(len(fresh)), size)))
    yield "The same, questions drawn afresh", from_random_labels(groups).rate, truth

    classes = ([n for n, row in enumerate(rows) if row[1] == label] for label in (0, 1))
    labelled = {position for of_class in classes for position in rng.sample(of_class, size // 2)}
    rest = fmean(row[1] for n, row in enumerate(rows) if n not in labelled)
    yield "Labels by class, corrected by group", from_error_rates(grouped(rows, labelled)).rate, rest


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", default="nq301")
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    values = (record.values for record in read_table(given.file))
    rows = [(row["group"], int(row["label"]), int(row["gpt4_score"])) for row in values]
    rng, held, widths = random.Random(given.seed), Counter(), defaultdict(list)
    for _ in range(given.draws):
        for method, rate, truth in intervals(rows, given.labels, rng):
            if rate.low is not None:  # A draw with no interval counts as a miss.
                held[method] += rate.low <= truth <= rate.high
                widths[method].append(rate.high - rate.low)

    print(f"{len(rows):,} rows, true rate {fmean(row[1] for row in rows):.4f}")
    print(
        f"{given.draws:,} draws of {given.labels} labels\n\n| Method | Coverage | Mean width |\n|---|---|---|"
    )
    for method, width in widths.items():
        print(f"| {method} | {wilson(held[method], given.draws).show('.1%')} | {fmean(width):.3f} |")
    sys.exit(
        any(
            held[method] / given.draws < 0.93 or fmean(widths[method]) >= fmean(widths["Random labels alone"])
            for method in ("Random labels, corrected", "Random labels, corrected by group")
        )
    )


if __name__ == "__main__":
    main()
