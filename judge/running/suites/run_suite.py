"""Runs each wording of each scenario, as often as the suite says, and grades the runs."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from judge.agents.describe import describe_agent
from judge.agents.http import HttpAgent
from judge.agents.worker import Worker
from judge.checks.marks import marks_of
from judge.common.errors import InputError
from judge.common.imports import callable_of, name_of
from judge.core.case import Case, is_conversation
from judge.core.result import Result
from judge.dispatch.spend import require_price
from judge.jobs.job import CURRENT, DEFAULT_CONCURRENCY, Graded, Job
from judge.jobs.options import SuiteOptions, checked
from judge.judging.base import BaseJudge
from judge.judging.function import as_judges
from judge.judging.judge import Judge
from judge.models.base import Model
from judge.reports.about import tool_names
from judge.reports.report import Report
from judge.reports.slicing import check_suite_columns
from judge.running.grade import NOT_JUDGED, add_verdicts, grade
from judge.running.suites.conversation import converse
from judge.running.suites.definition import SuiteDefinition
from judge.running.suites.live import AgentRunner
from judge.running.suites.mistyped_names import check_names
from judge.running.suites.resume import finished_runs, report_to_resume, run_key
from judge.running.suites.rewordings import each_wording
from judge.running.suites.simulated_user import SimulatedUser
from judge.running.suites.user_models import user_models

Adjust = Callable[[list[BaseJudge]], list[BaseJudge]]


class _PlannedRun(NamedTuple):
    case: Case
    wording: int
    repeat: int


async def run_scenarios(
    suite: SuiteDefinition, options: SuiteOptions, graders: "Graders", *, resume: bool = False
) -> Report:
    """`options` and `graders` come from `prepare`. If the suite has candidates, the first is run."""
    suite = suite.of_candidate()
    agent = SuiteAgent(suite)
    async with Job(options, graders.judges) as job:
        return await run_in(job, suite, agent, graders, resume=resume)


def prepare(
    suite: SuiteDefinition,
    options: SuiteOptions,
    overrides: dict[str, Any] | None = None,
    adjust: Adjust = list,
    *,
    resume: bool = False,
) -> tuple[SuiteOptions, "Graders"]:
    """Builds the judges. The command line passes `overrides` to each Judge, and `adjust` changes them all."""
    given = {key: value for key, value in checked(SuiteOptions, options).items() if value is not None}
    options = {"min_score": suite.min_score, "concurrency": suite.concurrency, **given}  # type: ignore[typeddict-item]
    check_suite_columns(options.get("by") or (), suite.scenarios)
    if resume and not options.get("store"):
        raise InputError("There is nothing to resume from without a `store`. Give the one that the job had.")
    judges_of = _judges_by_scenario(suite, overrides or {}, adjust)
    judges = list({id(judge): judge for judges in judges_of.values() for judge in judges}.values())
    graders = Graders(judges, judges_of, user_models(suite, judges, overrides or {}))
    for model in graders.users.values() if options.get("max_cost_usd") is not None else ():
        require_price(model)
    return options, graders


class Graders(NamedTuple):
    """The suite's own models, which are the same whichever agent is run."""

    judges: list[BaseJudge]
    judges_of: dict[str, list[BaseJudge]]
    users: dict[str, Model]
    """Like `judges_of`, by scenario."""


class SuiteAgent:
    """A suite's agent, checked against its scenarios. Making one costs nothing and writes nothing."""

    def __init__(self, suite: SuiteDefinition) -> None:
        self.function = agent = callable_of(suite.agent)
        self.name = str(agent) if isinstance(agent, HttpAgent) else name_of(agent)
        environment = None if suite.environment is None else callable_of(suite.environment)
        self.runner = AgentRunner(agent, environment, suite.timeout, suite.logger, suite.log_file)
        self.instructions, self.tools = describe_agent(agent)
        check_names(suite, tool_names(self.tools))


async def run_in(
    job: Job, suite: SuiteDefinition, agent: SuiteAgent, graders: Graders, *, resume: bool = False
) -> Report:
    """Runs the suite within an open job, and returns its report."""
    wordings = {case.name: len(each_wording(case)) for case in suite.scenarios}
    about = job.describe(
        graders.judges,
        kind="run",
        source=suite.name or agent.name,
        planned=suite.repeats * sum(wordings.values()),
        scenarios=wordings,
        has_conversations=any(map(is_conversation, suite.scenarios)),
        repeats=suite.repeats,
        min_repeat_rate=suite.min_repeat_rate,
        min_pass_rate=suite.min_pass_rate,
        agent=agent.name,
        instructions=agent.instructions,
        tools=agent.tools,
        whole=not suite.notes,
        notes=[*suite.notes, *_uncapped(agent.function, job)],
    )
    if suite.candidate is not None:
        name = f"{about.name or about.source}/{suite.candidate}"
        about = about.model_copy(update={"name": name, "candidate": suite.candidate})
    planned: Iterable[tuple[int, _PlannedRun]] = enumerate(_planned_runs(suite))
    kept: dict[int, Result] = {}
    if resume and (earlier := report_to_resume(job.store, about)) is not None:
        finished = finished_runs(earlier)
        job.account.name = earlier.about.account or job.account.name
        planned = list(planned)
        kept = {at: finished[run_key(*run)] for at, run in planned if run_key(*run) in finished}
        # They go first, so that they are in the new report even if this job is stopped too.
        planned.sort(key=lambda item: item[0] not in kept)
        note = f"{len(kept):,} of the {about.planned:,} runs are kept from report {earlier.id}."
        about = about.model_copy(update={"notes": [*about.notes, note]})
    if job.account.cap is not None:
        about = about.model_copy(update={"account": job.account.name})
    min_score = job.options.get("min_score")

    async def run_one(item: tuple[int, _PlannedRun]) -> Graded:
        position, run = item
        judges, cluster = graders.judges_of[run.case.name], run.case.group or run.case.name

        async def save(result: Result) -> None:
            await job.save_now(Graded(position, result, cluster))

        if (result := kept.get(position)) is None:
            result = await _run_and_grade(job, agent.runner, graders, run, save)
        elif NOT_JUDGED in result.failures:
            await save(result)
            result = await add_verdicts(result, judges, job.dispatcher, min_score)
        if is_conversation(run.case):
            await save(result)
        return Graded(position, result, cluster)

    models = [*job.models, *graders.users.values()]
    one_at_a_time = agent.runner.one_at_a_time or any(model.queued for model in models)
    workers = 1 if one_at_a_time else job.options.get("concurrency") or DEFAULT_CONCURRENCY
    async with agent.runner.opened():
        return await job.report(about, planned, run_one, workers=workers)


async def _run_and_grade(
    job: Job,
    runner: AgentRunner,
    graders: Graders,
    planned: _PlannedRun,
    save: Callable[[Result], Awaitable[None]],
) -> Result:
    case, wording, repeat = planned
    CURRENT.set(job)
    async with runner.run() as live:
        with live.recording():
            if case.input is not None:
                run = await live.call_agent(case.input)
            else:
                model = graders.users.get(case.name)
                user = (
                    SimulatedUser(case.user, model, job.dispatcher, repeat) if case.user and model else None
                )
                run = await converse(case, live, user)
        result = await grade(
            case,
            run,
            graders.judges_of[case.name],
            job.dispatcher,
            job.options.get("min_score"),
            live=live,
            wording=wording,
            repeat=repeat,
            before_judging=save if is_conversation(case) else None,
        )
    problems = [live.close_error] if live.close_error else []
    status = "unscored" if result.passed and problems else result.status
    if runner.log_capture and not runner.log_capture.is_used and status == "unscored":
        problems.append(runner.log_capture.unused_note)
    return result.model_copy(update={"status": status, "failures": [*result.failures, *problems]})


def _uncapped(agent: object, job: Job) -> list[str]:
    if isinstance(agent, Worker) and agent.model.price is None and job.account.cap is not None:
        return [f"The agent's model, {agent.model.name}, has no known price, so the cap does not cover it."]
    return []


def _planned_runs(suite: SuiteDefinition) -> Iterator[_PlannedRun]:
    for case in suite.scenarios:
        with_policy = (
            case.model_copy(update={"policy": suite.policy}) if suite.policy and not case.policy else case
        )
        for wording, worded in enumerate(each_wording(with_policy)):
            yield from (_PlannedRun(worded, wording, repeat) for repeat in range(suite.repeats))


def _judges_by_scenario(
    suite: SuiteDefinition, overrides: dict[str, Any], adjust: Adjust
) -> dict[str, list[BaseJudge]]:
    """All are made before the first run, so that a mistake in the last scenario costs nothing."""
    defaults = {key: value for key in ("model", "api_base") if (value := getattr(suite, key))}
    shared = as_judges(
        [
            *(it if isinstance(it, BaseJudge) else it.build(defaults, overrides) for it in suite.judge),
            *(Judge(rubric, **defaults | overrides) for rubric in suite.rubric),
        ]
    )
    rubrics = {repr(case.rubric): case.rubric for case in suite.scenarios if case.rubric is not None}
    # A scenario's own rubric takes its settings from the suite's first judge, before any flag names that one.
    make = shared[0].with_rubric if shared else partial(Judge, **defaults | overrides)
    own = {key: as_judges(list(map(make, listed))) for key, listed in rubrics.items()}
    # Flags reach all the judges at once, since a calibration file goes to the one that it was fitted for.
    adjusted = iter(adjust([*shared, *chain.from_iterable(own.values())]))
    shared = list(islice(adjusted, len(shared)))
    own = {key: list(islice(adjusted, len(judges))) for key, judges in own.items()}
    judges_of = {}
    for case in suite.scenarios:
        judges = own.get(repr(case.rubric), shared)
        if not judges and not marks_of(case) and not case.imported:
            raise InputError(f"The scenario {case.name!r} expects nothing. Give it a check or a rubric.")
        judges_of[case.name] = judges
    return judges_of
