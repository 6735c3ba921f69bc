"""How fast `judge watch --once` grades traces with checks only, and whether its memory stays flat.

    python benchmarks/watch_speed.py [TRACES]

It runs the whole process on a tenth of TRACES (default 1,000,000), and on TRACES. The peer is a process that
only parses the same JSON. A million traces take about 5 GB of disk in the temporary folder.
"""

import json
import sys
import tempfile
from pathlib import Path

from harness import HERE, measure

sys.path.append(str(HERE.parent / "tests/support"))
from traces import agent_trace, export

CHECKS = "contains: $15\nsteps: [lookup]\nnever_calls: [wipe]\n"
FAILS_EVERY = 20
PLACEHOLDER = 123_456_789
PARSE_ONLY = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def template(reply):
    """One trace of three spans as a line of OTLP JSON, with `%` fields where its number goes."""
    line = json.dumps(export(agent_trace(PLACEHOLDER, reply)), separators=(",", ":"))
    line = line.replace(f"{PLACEHOLDER + 1:032x}", "%(trace)s")
    line = line.replace(f"{PLACEHOLDER + 1:012x}", "%(span)s")
    line = line.replace(str(1_790_000_000 + PLACEHOLDER), "%(second)d")
    return line.replace(str(PLACEHOLDER), "%(order)d") + "\n"


def write_traces(path, count):
    good, bad = template("It cost $15."), template("No idea.")
    with path.open("w", encoding="utf-8") as file:
        for number in range(1, count + 1):
            # Real ids are random, which is the harder case for the store's indexes.
            id = f"{number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
            fields = {"trace": id, "span": id[:12], "second": 1_790_000_000 + number, "order": number}
            file.write((good if number % FAILS_EVERY else bad) % fields)


def run(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_traces(folder / "traces.jsonl", count)
        (folder / "checks.yaml").write_text(CHECKS, encoding="utf-8")
        parsing = measure([sys.executable, "-c", PARSE_ONLY, "traces.jsonl"], folder)
        flags = ["--once", "--checks", "checks.yaml", "--min-pass-rate", 0.9, "--store", "judge.db", "--json"]
        watching = measure([sys.executable, "-m", "judge", "watch", "traces.jsonl", *flags], folder)
        output = (folder / "output.log").read_text(encoding="utf-8")
        report = json.loads(output[output.index("{") :])
        store_mb = sum(path.stat().st_size for path in folder.glob("judge.db*")) / 2**20
    failed = count // FAILS_EVERY
    expected = {"rows": count, "passed": count - failed, "failed": failed, "waiting": 0, "alarm_count": 0}
    if (found := {key: report[key] for key in expected}) != expected:
        sys.exit(f"Expected {expected}, found {found}.")
    print(
        f"{count:>9,} traces: {count / watching.seconds:,.0f} a second, "
        f"{count / watching.cpu:,.0f} a CPU second, "
        f"peak memory {watching.peak_mb:,.0f} MB, store {store_mb:,.0f} MB, "
        f"{watching.cpu / parsing.cpu:.1f} times the CPU time of only parsing the JSON",
        flush=True,
    )


if __name__ == "__main__":
    traces = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    run(traces // 10)
    run(traces)
