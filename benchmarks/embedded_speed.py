"""Rows a second of the embedded judge, against transformers with torch running the same entailment model.

    python benchmarks/embedded_speed.py [DATA_FOLDER] [--short-rows N] [--long-rows N] [--rounds N]

The judge is timed through `score_dataset` with an empty cache, so its rules and any embeddings count too.
torch is timed on the model alone: it is given the pairs that the judge sent, and sorts them by length.
Each contender runs in a process of its own, on every core, and its best round counts. Loading is not timed.
"""

import argparse
import json
import math
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

PEER_PACKAGES = ["torch==2.13.0", "transformers>=5,<6"]
# By rubric: the data, and the batch sizes at which torch is quickest on its pairs.
WORKLOADS = {"correctness": ("nq301", (32, 64)), "groundedness": ("ragtruth", (2, 4, 8))}
FIELDS = ("input", "output", "reference", "context")
# The French words make the judge load its language identifier.
WARM_UP = {
    "input": "Who wrote Emma?",
    "output": "elle fut écrite par Austen, I think",
    "reference": "Jane Austen",
    "context": "Jane Austen wrote Emma.",
}


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def run_judge(rubric, rows, calibration):
    from judge import Judge, Rubric, score_dataset
    from judge.judging.embedded import nli

    judge = Judge(Rubric.load(rubric), "local", calibration=calibration)
    score_dataset([WARM_UP, WARM_UP | {"output": "It was Charlotte Bronte who wrote it."}], judge)
    pairs, log_odds, answer = [], [], nli.answer

    async def recorded(request, batcher):
        reply = await answer(request, batcher)
        pairs.extend(nli.pairs_of(request))
        log_odds.extend(json.loads(reply.text))
        return reply

    nli.answer = recorded
    return timed(lambda: score_dataset(rows, judge)) | {"pairs": pairs, "log_odds": log_odds}


def run_torch(repository, revision, pairs, precision, batch_size):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
    model = AutoModelForSequenceClassification.from_pretrained(
        repository, revision=revision, dtype=torch.float32
    )
    if precision == "int8":
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, torch.qint8, inplace=True)
    entailment, other = (model.config.label2id[label] for label in ("entailment", "not_entailment"))
    log_odds = {}

    @torch.inference_mode()
    def read(chosen):
        premises, hypotheses = map(list, zip(*(pairs[at] for at in chosen), strict=True))
        logits = model(**tokenizer(premises, hypotheses, return_tensors="pt", padding=True)).logits
        log_odds.update(zip(chosen, (logits[:, entailment] - logits[:, other]).tolist(), strict=True))

    def work():
        order = sorted(range(len(pairs)), key=lambda at: len(tokenizer.encode(*pairs[at])))
        for start in range(0, len(order), batch_size):
            read(order[start : start + batch_size])

    read([0])
    return timed(work) | {"log_odds": [log_odds[at] for at in range(len(pairs))]}


def contend():
    """One contender's process. Its settings come on standard input."""
    settings = json.load(sys.stdin)
    result = run_torch(**settings) if "precision" in settings else run_judge(**settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(json.dumps(result | {"peak_mb": peak}))


def best_round(python, rounds, **settings):
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "PYTHONWARNINGS": "ignore"}
    command = [python, __file__, "--contend"]
    outputs = (
        subprocess.check_output(command, input=json.dumps(settings), env=os.environ | quiet, text=True)
        for _ in range(rounds)
    )
    return min((json.loads(output.splitlines()[-1]) for output in outputs), key=lambda it: it["wall"])


def compare(rubric, rows, batch_sizes, rounds, peer):
    from judge.judging.embedded.nli import DOWNLOAD

    judge = best_round(sys.executable, rounds, rubric=rubric, rows=rows, calibration="auto")
    given = {"repository": DOWNLOAD.repository, "revision": DOWNLOAD.revision, "pairs": judge["pairs"]}
    int8 = {
        size: best_round(peer, rounds, **given, precision="int8", batch_size=size) for size in batch_sizes
    }
    size = min(int8, key=lambda it: int8[it]["wall"])
    exact = best_round(peer, 1, **given, precision="fp32", batch_size=size)
    # A calibration names the version that it was fitted to, and the judge then uses that one.
    old = Path(__file__).resolve().parents[1] / f"calibrations/{rubric}-v1.json"
    results = {
        "The embedded judge": judge,
        f"torch int8, batches of {size}": int8[size],
        f"torch fp32, batches of {size}": exact,
        "Version 1 of the judge": best_round(
            sys.executable, 1, rubric=rubric, rows=rows, calibration=str(old)
        ),
    }
    print(f"\n{rubric}: {len(rows)} rows, {len(judge['pairs'])} pairs\n")
    print(
        "| Contender | Rows a second | Rows a CPU second | Peak memory | Error | The judge's lead | By CPU |"
    )
    print("|---" * 7 + "|")
    for name, it in results.items():
        cells = [
            f"{len(rows) / it['wall']:.2f}",
            f"{len(rows) / it['cpu']:.2f}",
            f"{it['peak_mb']:,.0f} MB",
            f"{error(it['log_odds'], exact['log_odds']):.3f}" if it["log_odds"] else "",
            *(f"{it[clock] / judge[clock]:.2f}x" for clock in ("wall", "cpu")),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def error(log_odds, exact):
    def chance(value):
        return 1 / (1 + math.exp(-value))

    return fmean(abs(chance(one) - chance(other)) for one, other in zip(log_odds, exact, strict=True))


def spread_rows(path, count):
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    rows = rows[:: max(len(rows) // count, 1)][:count]
    return [{field: row[field] for field in FIELDS if field in row} for row in rows]


def main():
    from harness import peer_python

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--short-rows", type=int, default=200, help="for correctness; 0 leaves it out")
    parser.add_argument("--long-rows", type=int, default=12, help="for groundedness; 0 leaves it out")
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    peer = peer_python("torch", *PEER_PACKAGES)
    print("Error: the mean distance of a pair's chance of entailment from that of torch fp32.")
    counts = {"correctness": args.short_rows, "groundedness": args.long_rows}
    for rubric, (name, batch_sizes) in WORKLOADS.items():
        if counts[rubric]:
            rows = spread_rows(args.folder / f"{name}.jsonl", counts[rubric])
            compare(rubric, rows, batch_sizes, args.rounds, peer)


if __name__ == "__main__":
    contend() if sys.argv[1:] == ["--contend"] else main()
