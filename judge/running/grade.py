"""The one grading function: a Run against a Case."""

from collections.abc import Sequence

from judge.checks.finding import Finding
from judge.checks.run_checks import run_checks
from judge.core.case import Case
from judge.core.result import Mark, Result, Status
from judge.core.run import Run
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.judging.base import BaseJudge


async def grade(
    case: Case,
    run: Run,
    judges: Sequence[BaseJudge],
    job: Dispatcher,
    min_score: float | None = None,
) -> Result:
    checked, findings = await run_checks(case, run)
    failures = [f"{finding.mark}: {finding.message}" for finding in findings]
    outcomes: list[bool | None] = [False if finding.certain else None for finding in findings]
    verdicts = {}
    if not run.completed:
        failures.insert(0, f"the run did not complete: {run.error or run.status}")
    elif not judges and not checked:
        failures.append("nothing to grade: there is no judge, and no check applies")
        outcomes.append(None)
    else:
        for judge in judges:
            verdicts[judge.name] = verdict = await judge.verdict(case, run, job)
            bar = judge.bar(min_score)[0] if case.min_score is None else case.min_score
            outcomes.append(passes := verdict.passes(bar))
            if not passes:
                failures.append(f"{judge.name}: {_shortfall(verdict, bar)}")
    return Result(
        name=case.name,
        status=_status(run, outcomes),
        failures=failures,
        marks=_marks(checked, findings),
        forbidden=[finding.message for finding in findings if finding.forbidden and finding.certain],
        unverified=[finding.message for finding in findings if finding.forbidden and not finding.certain],
        verdicts=verdicts,
        case=case,
        run=run,
    )


def _status(run: Run, outcomes: list[bool | None]) -> Status:
    if not run.completed:
        return "incomplete"
    if False in outcomes:
        return "failed"
    return "unscored" if None in outcomes else "passed"


def _marks(checked: set[Mark], findings: list[Finding]) -> dict[Mark, bool | None]:
    marks: dict[Mark, bool | None] = dict.fromkeys(sorted(checked, key=_MARK_ORDER.index), True)
    for finding in sorted(findings, key=lambda finding: finding.certain):
        marks[finding.mark] = False if finding.certain else None
    return marks


_MARK_ORDER = ("outcome", "steps", "side_effects")


def _shortfall(verdict: Verdict, bar: float) -> str:
    if verdict.missed:
        return f"missed the required {', '.join(verdict.missed)}"
    if verdict.score is not None:
        # With more digits when two would make it look as if it met the bar.
        score = f"{verdict.score:.2f}" if round(verdict.score, 2) < bar else f"{verdict.score:g}"
        return f"expected a score of at least {bar:g}, found {score}"
    if verdict.bounds and verdict.bounds[1] < bar:
        return f"expected a score of at least {bar:g}, found at most {verdict.bounds[1]:.2f}"
    return f"no score ({verdict.error}): {verdict.reason}"
