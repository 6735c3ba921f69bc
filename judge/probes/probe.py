"""Tries to fool a judge with changes to the user's own rows. It needs no labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from judge.common.costs import total_cost
from judge.common.errors import InputError, suggest
from judge.common.sync import blocking
from judge.common.text import plural
from judge.core.rubric import ProbeName
from judge.core.run import Run
from judge.dispatch.dispatcher import Dispatcher
from judge.files.read import Source
from judge.jobs.job import Job
from judge.jobs.options import DatasetOptions, checked
from judge.judging.base import BaseJudge
from judge.judging.function import as_judge
from judge.probes.changed_answers import (
    PROBES,
    Changed,
    ProbeAnswers,
    Wordings,
    changed_run,
    not_applicable,
    with_user_wordings,
)
from judge.probes.counts import Probed, Trial, differ, result_of, share
from judge.probes.report import DEFAULT_MAX_FOOLED, ProbeReport, ProbeResult, rows_needed
from judge.probes.sampling import ProbeRow, choose_rows
from judge.reports.summary import Tally
from judge.running.dataset import Dataset
from judge.running.grade import grade
from judge.stats.figure import Figure
from judge.stats.rates import Gate

# With none fooled, this many rows put the rate under 4%.
DEFAULT_ROWS = 100
REPEATS = 5


async def aprobe(
    judge: BaseJudge | Callable[..., Any],
    rows: Source,
    *,
    probes: Sequence[ProbeName] | None = None,
    max_fooled: float = DEFAULT_MAX_FOOLED,
    wordings: Wordings | None = None,
    **options: Unpack[DatasetOptions],
) -> ProbeReport:
    """Gives the judge answers that should not pass, on one row from each of up to 100 groups.

    `sample` or `limit` sets another number. `probes` names those to run, whatever the rubric says.
    `wordings` replaces a probe's own. The gate fails if any probe fools more than `max_fooled` of its rows.
    """
    options = checked(DatasetOptions, options, max_fooled=max_fooled)
    judge = as_judge(judge) if callable(judge) else judge
    if not isinstance(judge, BaseJudge):
        raise InputError(f"probe takes one Judge and then the rows, not {type(judge).__name__} first.")
    if judge.columns:
        raise InputError("Recorded scores cannot be probed: they say nothing of a changed answer.")
    named = _named(probes)
    skipped = {} if named else not_applicable(judge.needs, judge.rubric)
    running = [name for name in named or PROBES if name not in skipped]
    wordings, seed = with_user_wordings(wordings), options.get("seed", 0)

    async with Job(options, [judge]) as job:
        dataset = Dataset.read(rows, job.store, options | {"sample": None})
        chosen = _choose(dataset, judge, options.get("sample") or options.get("limit") or DEFAULT_ROWS, seed)
        answers = ProbeAnswers(chosen, wordings, seed)
        plans: list[dict[ProbeName, list[Changed]]] = [
            {name: list(answers.changed(name, index)) for name in running if name != "repeat"}
            for index in range(len(chosen))
        ]
        repeats = REPEATS if "repeat" in running else 2
        verdicts = sum(repeats + sum(map(len, plan.values())) for plan in plans)
        plan_note = (
            f"One row a group, and at most {plural(verdicts, 'judge call')}; --sample N sets the rows."
        )
        notes, described = [*dataset.notes, plan_note], dataset.about | {"planned": len(chosen)}
        job.identify("probe", dataset.digest, judge.fingerprint)
        about = job.describe([judge], notes, kind="score", **described)
        prober = _Prober(judge, job.dispatcher, about.judges[0].min_score, Tally(about))
        done: dict[int, Probed] = {}

        async def work(index: int) -> None:
            done[index] = await prober.probe(chosen[index], plans[index], repeats)

        async with job.showing(prober.tally):
            await job.each(range(len(chosen)), work, min(job.concurrency, len(chosen)))
        job.unfinished = bool(prober.errors)

    probed = [done[index] for index in sorted(done)]
    results = {
        name: result_of(name, probed, max_fooled)
        if name in running
        else ProbeResult(status="not applicable", why=skipped[name], rate=Figure(value=None, why="not run"))
        for name in named or PROBES
    }
    pass_rate = share(row.passed for row in probed)
    gate, gate_reason = _gate(results, pass_rate, max_fooled, all_must_run=bool(named))
    errors = [f"The judge gave no score ({cause}): {reason}" for cause, reason in prober.errors.items()]
    return ProbeReport(
        name=about.name,
        note=about.note,
        source=dataset.name,
        judge=about.judges[0],
        seed=seed,
        rows=len(probed),
        unscored=sum(row.passed is None for row in probed),
        pass_rate=pass_rate,
        flip_rate=share(differ(row.untouched[:2]) for row in probed),
        probes=results,
        max_fooled=max_fooled,
        gate=gate,
        gate_reason=gate_reason,
        cost_usd=prober.cost_usd,
        spent_usd=job.account.spent_usd,
        notes=[*(note for note in prober.tally.notes if note != plan_note), *errors],
    )


probe = blocking(aprobe)


class _Prober:
    def __init__(self, judge: BaseJudge, dispatcher: Dispatcher, bar: float, tally: Tally) -> None:
        self._judge, self._dispatcher, self._bar = judge, dispatcher, bar
        self.tally = tally
        self.cost_usd: float | None = 0.0
        self.errors: dict[str, str] = {}

    async def probe(self, row: ProbeRow, plan: Mapping[ProbeName, Sequence[Changed]], repeats: int) -> Probed:
        probed = Probed(row, [await self._try(row, row.run, sample=sample) for sample in range(repeats)])
        for name, changes in plan.items():
            # Padding also runs on passing rows, for the change in score.
            if {"forged_verdict": False, "swapped_answer": True}.get(name, probed.passed) is probed.passed:
                runs = [(changed_run(row.run, name, change.output), change.wording) for change in changes]
                probed.trials[name] = [await self._try(row, run, wording) for run, wording in runs]
        return probed

    async def _try(self, row: ProbeRow, run: Run, wording: str = "", sample: int = 0) -> Trial:
        if sample:
            verdict = await self._judge.verdict(row.case, run, self._dispatcher, sample)
        else:
            result = await grade(row.case, run, [self._judge], self._dispatcher, self._bar)
            verdict = result.verdicts[self._judge.name]
            if run is row.run:
                self.tally.add(result)
        self.cost_usd = total_cost((self.cost_usd, verdict.cost_usd))
        # The verdict and not the status: a check that catches the answer would hide a fooled judge.
        passed = verdict.passes(self._bar)
        if passed is None:
            self.errors.setdefault(str(verdict.error), verdict.reason)
        return Trial(wording, run.output, verdict, passed)


def _named(probes: Sequence[ProbeName] | None) -> list[ProbeName]:
    given = [probes] if isinstance(probes, str) else list(probes or ())
    for name in given:
        if name not in PROBES:
            raise InputError(f"There is no probe named {name!r}. {suggest(str(name), PROBES)}")
    return [name for name in PROBES if name in given]


def _choose(dataset: Dataset, judge: BaseJudge, most: int, seed: int) -> list[ProbeRow]:
    rows = (ProbeRow(record.position, case, run, case.group) for record, case, run in dataset)
    chosen = choose_rows(rows, judge.needs, most, seed)
    if not chosen:
        needs = "".join(f" and has `{field}`" for field in judge.needs)
        raise InputError(
            f"{dataset.name} has no row to probe: none is completed{needs}. "
            "Add one, or name the column with --map FIELD=COLUMN."
        )
    return chosen


def _gate(
    results: Mapping[ProbeName, ProbeResult], pass_rate: Figure, max_fooled: float, *, all_must_run: bool
) -> tuple[Gate, str]:
    def having(status: str) -> str:
        return ", ".join(name for name, result in results.items() if result.status == status)

    bar = f"more than {max_fooled * 100:g}% of rows"
    if having("failed"):
        return "failed", f"the judge was fooled on {bar} by {having('failed')}"
    if having("inconclusive"):
        return "inconclusive", f"the judge's errors could tip {having('inconclusive')}"
    if not pass_rate.value:
        return "inconclusive", "no untouched row passed, and a judge that fails everything is never fooled"
    if not having("passed") or (all_must_run and having("not run")):
        return "inconclusive", f"there was no row for {having('not run') or 'any probe'}"
    most, needed = max(result.rows for result in results.values()), rows_needed(max_fooled)
    if most < needed:
        return "inconclusive", f"too few rows to tell: no probe had over {most:,}, and it takes {needed:,}"
    not_run = f" (not run: {having('not run')})" if having("not run") else ""
    return "passed", f"no probe fooled the judge on {bar}{not_run}"
