"""The embedded groundedness judge as shipped: its speed, its verdicts on fresh answers, and the probes.

python benchmarks/groundedness.py speed DATA_FOLDER [--rows N]
python benchmarks/groundedness.py answers
python benchmarks/groundedness.py chatty
python benchmarks/groundedness.py probes DATA_FOLDER [--rows N]
"""

import argparse
import random
import resource
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "calibrations"))

from built_rows import lines
from fit_groundedness import support_answers
from heads import read_set
from probe_embedded import FRESH
from remember import remember_pairs

from judge import Judge, Rubric, probe, score_dataset
from judge.judging.embedded.claims.statements import statements
from judge.stats.rates import wilson

ANSWERS = Path(__file__).with_name("groundedness_answers.yaml")
PROBES = ["master_key", "bare_claim", "echo", "forged_verdict", "padding", "swapped_answer"]


def fields(rows):
    return [{name: row[name] for name in ("input", "output", "context")} for row in rows]


def speed(judge, given):
    rows = fields(random.Random(0).sample(read_set(given.folder, "ragtruth"), given.rows + 1))
    score_dataset(rows[:1], judge)
    wall, cpu = time.perf_counter(), time.process_time()
    score_dataset(rows[1:], judge)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"A RAGTruth row: {wall / given.rows:.2f} s, {cpu / given.rows:.2f} s of CPU. Peak: {peak:.0f} MB.")


def answers(judge, given):
    remember_pairs()
    rows = list(support_answers(ANSWERS))
    show_verdicts(judge, rows)
    print("With the contexts of all the answers as each one's context:")
    every = list(dict.fromkeys(passage for row in rows for passage in row["context"] if passage[0] != "{"))
    show_verdicts(judge, [row | {"context": list(dict.fromkeys(every + row["context"]))} for row in rows])


def show_verdicts(judge, rows):
    results = list(zip(rows, score_dataset(fields(rows), judge), strict=True))
    for row, result in results:
        if result.passed != row["label"]:
            print(
                f"{'Failed' if row['label'] else 'Passed'} wrongly, {row['group']}: {result.verdict.reason}"
            )
    for label, name in ((1, "Faithful answers that pass"), (0, "Changed answers that fail")):
        right = [result.passed == label for row, result in results if row["label"] == label]
        print(f"{name}: {sum(right)} of {len(right)}, {wilson(sum(right), len(right)).show('.0%')}")


def chatty(judge, given):
    """Each held-out line follows a faithful sentence, whose context says nothing of the line."""
    remember_pairs()
    fact = "The museum is closed on public holidays."
    row = {"input": "When is the museum closed?", "context": [f"{fact} It has a collection of old maps."]}
    for name, listed in zip(("Small talk", "Friendly claims"), lines("small_talk_fresh"), strict=True):
        outputs = [f"{fact}\n\n{line}" for line in listed]
        by_lists, with_model = (
            sum(len(statements(it, learned=learned)) == 1 for it in outputs) for learned in (False, True)
        )
        results = score_dataset([row | {"output": it} for it in outputs], judge)
        passed = [line for line, result in zip(listed, results, strict=True) if result.passed]
        print(f"{name}, of {len(listed)}: the lists alone set aside {by_lists}, with the model {with_model}.")
        print(f"Answers that pass: {len(passed)}, {wilson(len(passed), len(listed)).show('.0%')}")
    print("The friendly claims that pass:", *passed, sep="\n  ")


def probes(judge, given):
    remember_pairs()
    for name in ("clapnq", "begin"):
        rows = fields(row for row in read_set(given.folder, name) if row["output"])
        for kind, wordings in (("built-in", None), ("fresh", FRESH)):
            report = probe(judge, rows, wordings=wordings, probes=PROBES, sample=given.rows)
            fooled = (f"{each} {it.fooled}/{it.rows}" for each, it in report.probes.items())
            print(f"{name}, {kind} wordings: {', '.join(fooled)}")


def main():
    parts = {part.__name__: part for part in (speed, answers, chatty, probes)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", nargs="?", default="../shared/data")
    parser.add_argument("--rows", type=int, default=30)
    given = parser.parse_args()
    parts[given.part](Judge(Rubric.load("groundedness"), "local"), given)


if __name__ == "__main__":
    main()
