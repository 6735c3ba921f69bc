"""The columns that grading adds to a row."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from judge.checks.retrieval import MEASURES
from judge.common.costs import total_cost
from judge.core.result import Result
from judge.core.verdict import Claim
from judge.reports.summary import Summary

OF_RUNS = ["scenario", "wording", "repeat", "input", "output", "status", "error", "steps", "log", "seconds"]


def run_cells(stored: str) -> dict[str, Any]:
    """The stored result of a live run as a row, which `judge score` can read back."""
    result = Result.model_validate_json(stored)
    fields = {*OF_RUNS, "messages"} if result.run.turns else set(OF_RUNS)
    run = result.run.model_dump(mode="json", include=fields, exclude_none=True)
    which = {"scenario": result.name, "wording": result.wording, "repeat": result.repeat}
    return {**which, "input": result.case.input, **run}


def _suffixes(judges: Sequence[str]) -> dict[str, str]:
    if len(judges) > 1:
        return {name: f"_{name}" for name in judges}
    return {judges[0] if judges else "": ""}


def added(judges: Sequence[str]) -> list[str]:
    each = [f"judge_{what}{suffix}" for suffix in _suffixes(judges).values() for what in ("score", "reason")]
    return ["judge_result", *each, "judge_failures", "judge_cost_usd"]


class _VerdictCells(BaseModel, defer_build=True):
    score: float | None
    reason: str = ""
    cost_usd: float | None = 0.0
    error: str | None = None
    spread: float | None = None
    stage: str | None = None
    claims: list[Claim] = Field(default_factory=list)


class ResultSummary(BaseModel, defer_build=True):
    """The part of a stored Result that the columns show, which reads five times as fast as the whole."""

    status: str
    failures: list[str] = Field(default_factory=list)
    verdicts: dict[str, _VerdictCells] = Field(default_factory=dict)
    retrieval: dict[str, float] = Field(default_factory=dict)
    split: bool = False


Details = dict[str, Callable[[ResultSummary], Any]]


def details(summary: Summary) -> Details:
    """The further columns of cascades, panels, claims and retrieval, each with what reads its cell."""

    def read(name: str, field: str, result: ResultSummary) -> Any:
        return getattr(result.verdicts.get(name), field, None)

    def claims(name: str, result: ResultSummary) -> list[dict[str, Any]]:
        return [claim.model_dump() for claim in read(name, "claims", result) or ()]

    def retrieval(name: str, result: ResultSummary) -> float | None:
        return result.retrieval.get(name)

    found: Details = {}
    suffixes = _suffixes(list(summary.judges))
    for name, judge in summary.judges.items():
        if judge.stages:
            found[f"judge_stage{suffixes[name]}"] = partial(read, name, "stage")
        if judge.mean_spread is not None:
            found[f"judge_spread{suffixes[name]}"] = partial(read, name, "spread")
            found["judge_split"] = lambda result: result.split
    for name, judge in summary.judges.items():
        if judge.claims:
            found[f"judge_claims{suffixes[name]}"] = partial(claims, name)
    return found | {f"judge_{name}": partial(retrieval, name) for name in MEASURES if summary.retrieval}


def added_cells(result: ResultSummary, judges: Sequence[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {"judge_result": result.status}
    for name, suffix in _suffixes(judges).items():
        verdict = result.verdicts.get(name)
        cells[f"judge_score{suffix}"] = verdict and verdict.score
        cells[f"judge_reason{suffix}"] = verdict and verdict.reason
    cost = total_cost(verdict.cost_usd for verdict in result.verdicts.values())
    cells["judge_failures"] = "; ".join(result.failures)
    cells["judge_cost_usd"] = cost and round(cost, 12)
    return cells
