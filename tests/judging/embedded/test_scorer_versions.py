"""A scorer whose scores change must get a new version, or old calibrations would be applied to new scores.

After raising a version, record it: `python tests/judging/embedded/test_scorer_versions.py`.
"""

import asyncio
import json
import zlib
from pathlib import Path

import pytest

from judge import Judge, Rubric
from judge.evidence.evidence import Evidence, passages
from judge.judging.embedded.scorer import Unreadable
from judge.judging.embedded.scorers import SCORERS, RubricMatch

ROOT = Path(__file__).parents[3]
RECORD = ROOT / "tests" / "samples" / "scorers.json"
# Some scorers use the embedding model, and processors round its 8-bit sums differently.
TOLERANCE = {"answered": 0.1, "correctness": 0.03, "relevance": 0.1, "context-relevance": 0.1}


async def entails(pairs):
    """Any change in a pair's wording gives another number."""
    return [zlib.crc32(json.dumps(pair).encode()) % 1000 / 100 - 4 for pair in pairs]


async def scores(name):
    found = []
    for file, step in (("support", 1), ("starter", 3)):
        for line in (ROOT / "datasets" / f"{file}.jsonl").read_text(encoding="utf-8").splitlines()[::step]:
            row = json.loads(line)
            context = passages(row["context"])
            evidence = Evidence(
                row["input"], row["output"], passages(row.get("reference", context[0])), context
            )
            try:
                found.append(round((await RubricMatch(name, {}).scorer(evidence, entails)).score, 4))
            except Unreadable:
                found.append(-1)
    return found


def key_of(name):
    return f"{name} {SCORERS[name].version}"


@pytest.mark.parametrize("name", SCORERS)
def test_a_version_always_gives_the_same_scores(name):
    recorded = json.loads(RECORD.read_text(encoding="utf-8"))[key_of(name)]
    same = pytest.approx(recorded, abs=TOLERANCE.get(name, 0.001))
    assert asyncio.run(scores(name)) == same, f"The scores of {name} changed. Raise its version."


@pytest.mark.parametrize("name", SCORERS)
def test_each_scorer_has_a_calibration_of_its_version(name):
    judge = Judge(Rubric.load(name), "local")
    assert judge.calibration.fingerprint == judge.fingerprint


if __name__ == "__main__":
    record = json.loads(RECORD.read_text(encoding="utf-8")) if RECORD.exists() else {}
    record |= {key_of(name): asyncio.run(scores(name)) for name in SCORERS if key_of(name) not in record}
    lines = (f"{json.dumps(key)}: {json.dumps(each)}" for key, each in record.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
