"""Simulates how often rank ranges hold the true rank, and how often equal slices get a mark.

python benchmarks/rank_coverage.py [RUNS]
"""

import sys
from collections import Counter
from itertools import combinations, count

import numpy as np

from judge.ranking.choosing import Chooser
from judge.ranking.outcomes import Comparisons, Numbering, SystemAnswer
from judge.stats import slices
from judge.stats.ranks import order

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 200
SPREAD = np.array([0.72, 0.07, -0.02, -0.24, -0.54])
CLOSE = np.linspace(0.004, 0, 5)
random = np.random.default_rng(0)


def comparisons(truth):
    systems = Numbering({str(at): at for at in range(len(truth))})
    return Comparisons(systems), [SystemAnswer(name) for name in systems]


def play(found, answers, strengths, a, b, group):
    won = random.random() < 1 / (1 + np.exp(strengths[b] - strengths[a]))
    found.add_pair(answers[a], answers[b], float(won), str(group))


def winners(truth, inputs):
    """Six pairs on each input, which suits some systems better than others."""
    found, answers = comparisons(truth)
    for group in range(inputs):
        strengths = truth + random.normal(0, 0.7, len(truth))
        for _ in range(6):
            play(found, answers, strengths, *random.choice(len(truth), 2, replace=False), group)
    return found


def scores(truth, inputs):
    found, answers = comparisons(truth)
    for task, ease in enumerate(random.normal(1.5, 1, inputs)):
        for answer, passed in zip(answers, random.logistic(size=len(truth)) < truth + ease, strict=True):
            found.add_score(answer, float(passed), str(task), str(task))
    return found


def chosen(truth, budget):
    found, answers = comparisons(truth)
    pairs = list(combinations(range(len(truth)), 2))
    chooser = Chooser({pair: iter([pair] * budget) for pair in pairs}, len(truth), budget, 0)
    groups = count()
    for asked in chooser.rounds(found):
        for pair in asked:
            play(found, answers, truth, *pair, next(groups))
    return found


def even(truth, budget):
    found, answers = comparisons(truth)
    pairs = list(combinations(range(len(truth)), 2))
    for at in range(budget):
        play(found, answers, truth, *pairs[at % len(pairs)], at)
    return found


def coverage(title, simulate, truth, size, runs=RUNS):
    orders = (order(simulate(truth, size).games(), seed) for seed in range(runs))
    ranges = np.array([[it.rank_range(at) for at in range(len(truth))] for it in orders])
    ranks = np.arange(1, len(truth) + 1)
    held = (ranges[..., 0] <= ranks) & (ranks <= ranges[..., 1])
    width = (ranges[..., 1] - ranges[..., 0] + 1).mean()
    print(f"| {title} | {held.mean():.1%} | {held.mean(axis=0).min():.1%} | {width:.2f} |", flush=True)


def marked(rate, groups, rows, poor=None):
    """The share of runs with a mark. Each of 20 slices has `groups` groups of `rows` rows that are alike."""
    hits = 0
    for _ in range(RUNS * 10):
        means = np.array([poor or rate, *[rate] * 19])[:, None]
        chances = random.beta(2 * means, 2 * (1 - means), (20, groups))
        each = [
            [slices.Alike(n, passed, rows, 0, passed, rows) for passed, n in Counter(row).items()]
            for row in random.binomial(rows, chances).tolist()
        ]
        whole = slices.Whole([it for counts in each for it in counts])
        found = list(slices.significant({str(at): whole.p_value(it) for at, it in enumerate(each)}, 20))
        hits += "0" in found if poor else bool(found)
    return hits / (RUNS * 10)


print("| Setting | Covered | Worst system | Ranks in a range |\n|---|---|---|---|")
for name, truth in (("spread", SPREAD), ("nearly equal", CLOSE)):
    for inputs in (15, 170):
        coverage(f"Winners, 5 {name} systems, {inputs} inputs", winners, truth, inputs)
    coverage(f"Pass or fail, 5 {name} systems, 100 inputs", scores, truth, 100)
coverage("Winners, 2 nearly equal systems, 100 inputs", winners, CLOSE[:2], 100, RUNS * 3)
coverage("Chosen pairs, 5 nearly equal systems, 500 pairs", chosen, CLOSE, 500, RUNS // 2)
WIDE = np.array([2.5, 2.0, 0.25, -0.25, -2.0, -2.5])
coverage("Chosen pairs, 6 systems in 3 tiers, 600 pairs", chosen, WIDE, 600, RUNS // 2)
coverage("Evenly spread pairs, the same", even, WIDE, 600, RUNS // 2)

print("\n| Each of 20 slices | Marks at 0.5 | at 0.8 | at 0.95 | One at 0.55 among 0.8 is found |")
print("|---|---|---|---|---|")
for groups, rows in ((10, 1), (50, 1), (500, 1), (10, 5), (50, 5)):
    shares = [*(marked(rate, groups, rows) for rate in (0.5, 0.8, 0.95)), marked(0.8, groups, rows, 0.55)]
    title = f"{groups} rows" if rows == 1 else f"{groups} groups of {rows}"
    print(f"| {title} | {' | '.join(f'{it:.1%}' for it in shares)} |", flush=True)
