"""The embedded judge, and then GPT-4's recorded verdicts, against people's labels on NQ301.

Each row is scored by a calibration that left its question out. The band is set by the share of rows to send
on, which takes no labels. It exits 1 if a cascade that sends on 40% falls 0.02 short of GPT-4's kappa.
"""

import argparse
import sys
from pathlib import Path

from judge import Cascade, Judge, RecordedScores, Rubric, calibrate

SEND_ON, MARGIN, SEEDS = 0.4, 0.02, 5


def main(data, store):
    rows = data / "nq301.jsonl"
    cascade = Cascade(
        [Judge(Rubric.load("correctness"), "local", calibration=None), RecordedScores("gpt4_score")]
    )
    reports = [
        calibrate(cascade, rows, send_on=SEND_ON, store=store, seed=seed, disagreements=0)
        for seed in range(SEEDS)
    ]
    print("| Sent on | Kappa | Accuracy |", "|---|---|---|", sep="\n")
    for point in reports[0].trade:
        print(f"| {point.sent_on:.0%} | {point.kappa.show('.3f')} | {point.accuracy.value:.3f} |")
    alone = calibrate(None, rows, scores="gpt4_score").raw.kappa.value
    kappas = [report.picked.kappa.value for report in reports]
    most = max(report.picked.sent_on for report in reports)
    print(f"\nGPT-4 alone: kappa {alone:.3f}.")
    print(f"Sending on {most:.1%}, over {SEEDS} draws of folds: {min(kappas):.3f} to {max(kappas):.3f}.")
    return most <= SEND_ON and min(kappas) >= alone - MARGIN


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nq301.jsonl")
    parser.add_argument("--store", default=".judge/judge.db", help="where the judge's replies are cached")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
