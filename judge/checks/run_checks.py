"""Applies a case's checks to a run."""

from judge.checks.finding import Finding, quoted
from judge.core.case import Case
from judge.core.result import Mark
from judge.core.run import Run


async def run_checks(case: Case, run: Run) -> tuple[set[Mark], list[Finding]]:
    """The marks that the case has checks for, and what those found."""
    if not run.completed or not case.contains:
        return set(), []
    lacking = [text for text in case.contains if text not in run.output]
    found = quoted(run.output)
    return {"outcome"}, [
        Finding("outcome", f"expected {text!r} in the reply, found {found}") for text in lacking
    ]
