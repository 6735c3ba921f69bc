"""Compares the ids that a run retrieved with those that are relevant, as trec_eval does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log2

from judge.checks.finding import Finding, listed, quoted
from judge.core.case import Checks
from judge.core.ids import Retrieval
from judge.core.run import Run

MEASURES = {"recall": "recall", "precision": "precision", "mrr": "MRR", "ndcg": "nDCG"}
"""The key of each measure, and its name in messages."""


def cutoff(case: Checks) -> int | None:
    return case.retrieval.k if isinstance(case.retrieval, Retrieval) else None


def expects_retrieval(case: Checks) -> bool:
    return case.relevant_ids is not None if case.retrieval is None else bool(case.retrieval)


def at(measure: str, k: int | None) -> str:
    return f"{measure}@{k}" if k else measure


def measure_run(case: Checks, run: Run, k: int | None) -> dict[str, float]:
    """Empty if the run did not complete, or either side's ids are missing."""
    if run.retrieved_ids is None or not run.completed or not (relevant := _relevant(case)):
        return {}
    return measure_ranking(run.retrieved_ids, relevant, k)


def measure_ranking(
    retrieved: Sequence[str], relevant: Mapping[str, float], k: int | None
) -> dict[str, float]:
    """`relevant` has a grade above 0 for each id. A repeated id takes up a rank, and counts only once."""
    ranks: dict[str, int] = {}
    for rank, name in enumerate(retrieved[:k], 1):
        if name in relevant:
            ranks.setdefault(name, rank)
    ideal = enumerate(sorted(relevant.values(), reverse=True)[:k], 1)
    found = ((rank, relevant[name]) for name, rank in ranks.items())
    return {
        "recall": len(ranks) / len(relevant),
        "precision": len(ranks) / (k or len(retrieved) or 1),
        "mrr": 1 / min(ranks.values()) if ranks else 0.0,
        "ndcg": min(_discounted_gain(found) / _discounted_gain(ideal), 1.0),
    }


def check_retrieval(case: Checks, run: Run) -> Iterator[Finding]:
    if not expects_retrieval(case):
        return
    if not (relevant := _relevant(case)):
        yield Finding("expected relevant results, but `relevant_ids` names none", certain=False)
        return
    if run.retrieved_ids is None:
        yield Finding("expected relevant results, but the run has no `retrieved_ids`", certain=False)
        return
    k = cutoff(case)
    found = measure_ranking(run.retrieved_ids, relevant, k)
    given = {name: getattr(case.retrieval, f"min_{name}", None) for name in MEASURES}
    bars = {name: bar for name, bar in given.items() if bar is not None} or {"recall": 1}
    returned = set(run.retrieved_ids[:k])
    missing = [quoted(name, 60) for name in relevant if name not in returned]
    for name, bar in bars.items():
        if found[name] < bar - 1e-12:
            message = f"expected {at(MEASURES[name], k)} of at least {bar:g}, found {found[name]:.3g}"
            yield Finding(f"{message}, without {listed(missing)}" if missing else message)


def _relevant(case: Checks) -> dict[str, float]:
    return {name: grade for name, grade in (case.relevant_ids or {}).items() if grade > 0}


def _discounted_gain(grades_by_rank: Iterable[tuple[int, float]]) -> float:
    return sum(grade / log2(rank + 1) for rank, grade in grades_by_rank)
