"""The one-call way to run a suite."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Unpack

from judge.core.case import Case
from judge.core.sync import blocking
from judge.reports.report import Report
from judge.running.job import Judges, as_judges
from judge.running.options import JobOptions
from judge.running.suite import DEFAULT_TIMEOUT_SECONDS, Suite


async def aevaluate(
    agent: Callable[..., Any],
    cases: Case | Iterable[Case | dict[str, Any]],
    judge: Judges = None,
    *,
    environment: Callable[[], Any] | None = None,
    logger: str | None = None,
    log_file: str | Path | None = None,
    repeats: int = 1,
    min_repeat_rate: float = 1,
    min_pass_rate: float = 1,
    timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    **options: Unpack[JobOptions],
) -> Report:
    """Calls `agent(input)`, or `agent(input, env)`, for each wording of each case, and grades the runs.

    The agent may be sync or async, and returns text or a Run. `environment` is called anew for each run, and
    its `log` is read afterwards. `timeout` is the seconds that one run may take.
    """
    suite = Suite(
        agent=agent,
        scenarios=[cases] if isinstance(cases, Case) else list(cases),
        judge=as_judges(judge),
        environment=environment,
        logger=logger,
        log_file=log_file,
        repeats=repeats,
        min_repeat_rate=min_repeat_rate,
        min_pass_rate=min_pass_rate,
        timeout=timeout,
    )
    return await suite.arun(**options)


evaluate = blocking(aevaluate)
