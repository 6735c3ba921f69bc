"""How `judge review` on 100,000 rows compares with itself on 1,000: start-up, one label, and the results."""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from harness import RUBRIC, write_rows

from judge import score_dataset

LABELS = 200
# With a report's recorded verdicts the model is never called, but the rows are split for tuning.
WITH_RUBRIC = ["last", "--rubric-text", RUBRIC, "--model", "local"]


def by_length(output):
    return len(output) % 10 / 10


def measure(folder, arguments):
    command = [sys.executable, "-m", "judge", "review", *arguments, "--no-browser", "--rater", arguments[-1]]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address, token = server.stdout.readline().decode().strip().split("/?token=")
            client = httpx.Client(base_url=address, params={"token": token}, trust_env=False, timeout=120)
            page = client.get("/").text
            start_up, times = time.perf_counter() - started, []
            for _ in range(LABELS):
                label = {"key": re.search(r'data-row="(\w+)"', page)[1], "queue": "random", "label": "pass"}
                reply = client.post("/label", json=label).raise_for_status()
                page = reply.text
                times.append(reply.elapsed.total_seconds() * 1000)
            views = [
                client.get(it).raise_for_status().elapsed.total_seconds() for it in ("/rubric", "/results")
            ]
        finally:
            server.kill()
    label = f"{statistics.median(times):.0f} ms | {statistics.quantiles(times, n=20)[-1]:.0f} ms"
    return f"{start_up:.1f} s | {label} | {views[0]:.1f} s | {views[1]:.1f} s"


if __name__ == "__main__":
    print("| Rows | Source | First page | Label, median | Label, 95th percentile | Rubric | Results |")
    for count in (1_000, 100_000):
        with TemporaryDirectory() as folder:
            write_rows(rows := Path(folder, "rows.jsonl"), count)
            print(f"| {count:,} | File | {measure(folder, [rows.name])} |", flush=True)
            score_dataset(rows, by_length, store=Path(folder, ".judge/judge.db"))
            print(f"| {count:,} | Report, with a rubric | {measure(folder, WITH_RUBRIC)} |", flush=True)
