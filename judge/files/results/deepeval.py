"""A deepeval test run: a row for each test case, under deepeval's own column names."""

from collections.abc import Iterator

from judge.files.deepeval_fields import retrieved_in
from judge.files.results.score_columns import Cells, add_score, objects, unused

_LISTS = ("testCases", "conversationalTestCases")
_METRICS = ("metricsData", "metricsMetadata")  # the second is the older name
_LEFT_OUT = (*_METRICS, "trace", "imagesMapping")


def run_in(data: Cells) -> Cells | None:
    """The test run, or None. `.latest_test_run.json` has it under `testRunData`."""
    run = data.get("testRunData", data)
    if not isinstance(run, dict) or not any(isinstance(run.get(key), list) for key in _LISTS):
        return None
    marks = ("conversationalTestCases", "metricsScores", "runDuration", "testPassed")
    return run if run is not data or any(key in run for key in marks) else None


def rows(run: Cells, notes: list[str]) -> Iterator[Cells]:
    ids: set[str] = set()
    thresholds: dict[str, None] = {}
    for key in _LISTS:
        cases = objects(run.get(key), key)
        retrieves = any(case.get("retrievalContext") for case in cases)
        for case in cases:
            if retrieves and case.get("context") and not case.get("retrievalContext"):
                # deepeval leaves out an empty list, and the ideal `context` would then take its place.
                case["retrievalContext"] = []
            # The cases of one pytest function share its name.
            ids.add(name := unused(str(case.get("name") or len(ids) + 1), ids))
            yield {"id": name, **_row(case, thresholds)}
    if thresholds:
        notes.append(f"deepeval's thresholds: {', '.join(list(thresholds)[:20])}. They are not applied here.")


def _row(case: Cells, thresholds: dict[str, None]) -> Cells:
    """Adds the description of each metric's threshold to `thresholds`."""
    row = {key: value for key, value in case.items() if key not in _LEFT_OUT and value is not None}
    turns = objects(case.get("turns"), "turns")
    if retrieved := retrieved_in(turns):
        row["retrievalContext"] = retrieved
    if not turns:
        row.setdefault("actualOutput", None)
    row["error"] = None
    if (case.get("trace") or {}).get("status") == "ERRORED":
        row["error"] = "deepeval's trace of the run ended in an error"
    elif not turns and row["actualOutput"] is None:
        row["error"] = "deepeval recorded no output"
    metrics = [metric for key in _METRICS for metric in objects(case.get(key), key)]
    passed = row.pop("success", None)
    row["deepeval_pass"] = None if any(metric.get("error") for metric in metrics) else passed
    for metric in metrics:
        error, name = metric.get("error"), metric.get("name") or metric.get("metric")
        score = None if error else metric.get("score")
        column = add_score(row, "deepeval", name, score, error or metric.get("reason"))
        success, threshold = None if error else metric.get("success"), metric.get("threshold")
        row[column.replace("score", "pass", 1)] = success
        if success is not None and isinstance(score, int | float) and threshold and score != threshold:
            # In older versions, a low score of hallucination, bias or toxicity is the good one.
            rule = "at least" if success == (score > threshold) else "(a low score is good) at most"
            thresholds[f"{column} {rule} {threshold:g}"] = None
    return row
