"""The one grading function: a Run against a Case."""

from collections.abc import Awaitable, Callable, Sequence

from judge.checks.finding import Finding
from judge.checks.imported import check_imported
from judge.checks.marks import Found, Live, checks_of, for_what_was_read, marks_of, run_checks
from judge.checks.retrieval import cutoff, measure_run
from judge.core.case import Case
from judge.core.result import Result, Status
from judge.core.run import OVER_JOB_CAP, USER_FAILED, Run
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.judging.base import BaseJudge

NOT_JUDGED = "the job stopped before this run was judged"


async def grade(
    case: Case,
    run: Run,
    judges: Sequence[BaseJudge],
    dispatcher: Dispatcher,
    min_score: float | None = None,
    *,
    live: Live | None = None,
    wording: int = 0,
    repeat: int = 0,
    before_judging: Callable[[Result], Awaitable[None]] | None = None,
) -> Result:
    """`before_judging` gets the result that stands if the job stops while the judges are at work."""
    found = await run_checks(for_what_was_read(case, run), run, live)
    judged = bool(judges)
    if case.imported and run.completed and not run.unread and (case.imported.unchecked or not judged):
        found.setdefault("outcome", []).extend(check_imported(case.imported, run, judged=judged))
    findings = [finding for findings in found.values() for finding in findings]
    failures = [f"{mark}: {finding.message}" for mark, findings in found.items() for finding in findings]
    marks = {mark: _holds(findings) for mark, findings in found.items()}
    failed_turns = {finding.turn for finding in findings if finding.turn and finding.certain}
    outcomes = list(marks.values())
    to_judge = judged and run.completed and not run.unread
    if run.status == USER_FAILED:
        failures.insert(0, f"the simulated user failed: {run.error}")
    elif not run.completed:
        failures.insert(0, f"the run did not complete: {run.error or run.status}")
        failed_turns |= {len(run.turns)} if run.turns and run.status != OVER_JOB_CAP else set()
    elif run.unread:
        failures += [f"not read: {note}" for note in run.unread]
        marks = {mark: False if marks.get(mark) is False else None for mark in marks_of(case)}
        outcomes.append(None)
    elif judges or not marks:
        failures.append(NOT_JUDGED if judges else "nothing to grade: there is no judge, and no check applies")
        outcomes.append(None)
    result = Result(
        name=case.name,
        status=_status(run, outcomes),
        failures=failures,
        marks=marks,
        checks=_each_check(case, run, found) if found or run.unread else {},
        failed_turns=sorted(failed_turns),
        forbidden=[finding.message for finding in findings if finding.forbidden and finding.certain],
        unverified=[finding.message for finding in findings if finding.forbidden and not finding.certain],
        retrieval=measure_run(case, run, cutoff(case)),
        case=case,
        wording=wording,
        repeat=repeat,
        run=run,
    )
    if not to_judge:
        return _noting_max_turns(result)
    if before_judging:
        await before_judging(result)
    return await add_verdicts(result, judges, dispatcher, min_score)


async def add_verdicts(
    result: Result, judges: Sequence[BaseJudge], dispatcher: Dispatcher, min_score: float | None
) -> Result:
    """The second half of `grade`, for a result that has `NOT_JUDGED` among its failures."""
    case, run = result.case, result.run
    failures = [line for line in result.failures if line != NOT_JUDGED]
    outcomes, failed_turns = list(result.marks.values()), set(result.failed_turns)
    verdicts, split = {}, False
    for judge in judges:
        bar = judge.bar(min_score)[0] if case.min_score is None else case.min_score
        verdicts[judge.name] = verdict = (await judge.verdict(case, run, dispatcher)).held_to(bar)
        outcomes.append(passes := verdict.passes(bar))
        split = split or (bool(verdict.members) and verdict.split(bar))
        if passes is False and verdict.turn:
            failed_turns.add(verdict.turn)
            failures.append(f"{judge.name}: turn {verdict.turn}: {_shortfall(verdict, bar)}")
        elif not passes:
            failures.append(f"{judge.name}: {_shortfall(verdict, bar)}")
    judged = {
        "verdicts": verdicts,
        "split": split,
        "failures": failures,
        "failed_turns": sorted(failed_turns),
    }
    return _noting_max_turns(result.model_copy(update={**judged, "status": _status(run, outcomes)}))


def _noting_max_turns(result: Result) -> Result:
    """The limit fails nothing by itself, but may be why something is missing."""
    run = result.run
    if result.passed or not run.user or run.user.ended != "max_turns":
        return result
    note = f"the conversation reached max_turns ({len(run.turns or ())}) before the user was done"
    return result.model_copy(update={"failures": [*result.failures, note]})


def _holds(findings: list[Finding]) -> bool | None:
    if any(finding.certain for finding in findings):
        return False
    return None if findings else True


def _each_check(case: Case, run: Run, found: Found) -> dict[str, bool | None]:
    held = {}
    for name, mark in checks_of(case).items():
        # A finding with no name is of a check that broke. The others of its mark may not have run.
        holds = _holds([it for it in found.get(mark, ()) if it.check in (name, "")])
        held[name] = None if holds and (run.unread or not run.completed) else holds
    return held


def _status(run: Run, outcomes: list[bool | None]) -> Status:
    if run.status == USER_FAILED:
        return "failed" if False in outcomes else "unscored"
    if not run.completed:
        return "unscored" if run.status == OVER_JOB_CAP and False not in outcomes else "incomplete"
    if False in outcomes:
        return "failed"
    return "unscored" if None in outcomes else "passed"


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
